import { AnonymousMessages } from './anonymous.js';
import { Heart } from './heart.js';
import { Isolation } from './isolation.js';
import type { ConsumerSettings } from './options.js';
import { Pause, TenantPauses } from './pauses.js';
import { createWarn, type Warn } from './report.js';
import { StoreLink } from './store-link.js';

/** What one consumer's deliveries share. */
export class ConsumerState {
  readonly settings: ConsumerSettings;
  readonly warn: Warn;
  readonly link: StoreLink;
  /**
   * Pauses all of the consumer's jobs. With the `tenant` option, each tenant has a pause of its
   * own, and this one counts failing tenants.
   */
  readonly pause: Pause;
  readonly tenants: TenantPauses;
  readonly heart: Heart;
  readonly anonymous: AnonymousMessages;
  readonly isolation: Isolation;
  /**
   * The keys of the jobs whose handlers are running in this process, even if their leases have
   * expired.
   */
  readonly running = new Set<string>();

  /** The routes of a catalog pass `link` in order to share it. */
  constructor(settings: ConsumerSettings, link?: StoreLink) {
    this.settings = settings;
    this.warn = createWarn(settings.name, settings.clock);
    this.link = link ?? new StoreLink(settings, this.warn);
    this.pause = new Pause(settings, settings.tenant !== undefined);
    this.tenants = new TenantPauses(settings);
    this.heart = new Heart(settings, this.pause, this.tenants);
    this.isolation = new Isolation(settings.clock);
    this.anonymous = new AnonymousMessages(settings.clock);
  }

  get isReady(): boolean {
    return this.link.isWorthTrying && !this.pause.stopsFetching && !this.isolation.isHeld;
  }
}
