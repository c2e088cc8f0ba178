// Pictures of every page, light and dark, wide and on a phone, to look at after a change of style.
// `readme.png` among them is the manual's.
//
//   node js-tests/console/screenshots.mjs FOLDER
import { join } from 'node:path';
import { serveConsole } from 'queue-contract/console';
import { launchChromium } from './chromium.mjs';
import { incident } from './incident.mjs';
import { ADA } from './setup.mjs';

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Name a folder for the pictures.');
const { pages, ...options } = await incident(40);
const server = await serveConsole({ ...options, operator: { ...ADA, name: 'on-call' } });
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1100, height: 900 } });
  await page.goto(server.url);
  await page.screenshot({ path: join(folder, 'readme.png') });
  const home = page.url();

  async function shoot(name) {
    for (const [width, colorScheme] of [1100, 375].flatMap((it) => [
      [it, 'light'],
      [it, 'dark'],
    ])) {
      await page.setViewportSize({ width, height: 300 });
      await page.emulateMedia({ colorScheme });
      await page.screenshot({
        path: join(folder, `${width}-${colorScheme}-${name}.png`),
        fullPage: true,
      });
    }
  }
  for (const [name, address] of Object.entries(pages)) {
    await page.goto(home + address);
    await shoot(name);
  }

  const press = (name) => page.getByRole('button', { name }).click();
  await page.goto(home + pages.edit);
  await press('Check');
  await shoot('edit-refused');
  const editor = page.getByRole('textbox');
  await editor.fill((await editor.inputValue()).replace('"750"', '750').replace('street', 'city'));
  await press('Check');
  await shoot('edit-passed');
  await page.goto(home + pages.redrive);
  await page.getByLabel('Messages a second').fill('4');
  await press(/^Redrive/);
  await shoot('progress');
  await press('Stop');
  await shoot('stopped');
} finally {
  await browser.close();
  await server.close();
}
