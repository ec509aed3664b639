// Takes the README's picture: node screenshot.js URL FILE. The URL may name a scene.
import { launch, Playground } from "./browser.js";

const [url, path] = process.argv.slice(2);
const browser = await launch();
try {
  const playground = await Playground.start(browser, { viewport: { width: 1440, height: 900 } });
  await playground.open(url);
  await playground.page.screenshot({ path });
} finally {
  await browser.close();
}
