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
  /** Of all its jobs. With `tenant` each tenant has its own, and this one counts failing tenants. */
  readonly pause: Pause;
  readonly tenants: TenantPauses;
  readonly heart: Heart;
  readonly anonymous: AnonymousMessages;
  readonly isolation = new Isolation();
  /** Jobs whose handlers run in this process: they are alive, whatever their leases say. */
  readonly running = new Set<string>();

  /** The routes of a catalog share their router's `link`. */
  constructor(settings: ConsumerSettings, link?: StoreLink) {
    this.settings = settings;
    this.warn = createWarn(settings.name, settings.clock);
    this.link = link ?? new StoreLink(settings, this.warn);
    this.pause = new Pause(settings);
    this.tenants = new TenantPauses(settings);
    this.heart = new Heart(settings, this.pause, this.tenants);
    this.anonymous = new AnonymousMessages(settings.clock);
  }

  get isReady(): boolean {
    return this.link.isWorthTrying && !this.pause.isActive && !this.isolation.isHeld;
  }
}
