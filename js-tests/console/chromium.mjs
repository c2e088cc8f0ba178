import { chromium } from 'playwright-core';
import { findChromium } from '../../scripts/chromium.mjs';

const executablePath = findChromium();

export const skipWithoutChromium = !executablePath && 'chromium is not on the PATH';

/** It can reach 127.0.0.1 alone. Names under `.test` lead there too, and serve as other sites. */
export function launchChromium() {
  const hosts = 'MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1';
  const args = ['--disable-quic', '--disable-background-networking', '--no-proxy-server'];
  return chromium.launch({ executablePath, args: [...args, `--host-resolver-rules=${hosts}`] });
}
