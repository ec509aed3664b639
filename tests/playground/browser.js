// Drives the page in headless Chromium.
import { chromium } from "playwright-core";
import { SERVER } from "./api.js";

export function launch() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM,
    // WebGL in software, for machines with no GPU.
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
  });
}

export class Playground {
  /** Uncaught exceptions, and all that the browser says except that a call was refused. */
  complaints = [];
  requests = [];

  static async start(browser, options) {
    const page = await browser.newPage({
      viewport: { width: 1000, height: 640 },
      reducedMotion: "reduce",
      permissions: ["clipboard-read", "clipboard-write"],
      ...options,
    });
    return new Playground(page);
  }

  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => this.complaints.push(error.message));
    page.on("console", (message) => {
      const refused = message.text().startsWith("Failed to load resource");
      if (message.type() === "error" && !refused) this.complaints.push(message.text());
    });
    page.on("request", (request) => this.requests.push(request.url()));
  }

  async open(url = SERVER) {
    await this.page.goto("about:blank");
    await this.page.goto(url);
    await this.settled();
  }

  /** Follows a link within the page, which is far quicker than loading it again. */
  async follow(fragment) {
    await this.page.evaluate(
      (fragment) =>
        new Promise((followed) => {
          globalThis.history.replaceState(null, "", "#elsewhere");
          globalThis.addEventListener("hashchange", () => followed(), { once: true });
          globalThis.location.hash = fragment;
        }),
      fragment,
    );
    await this.settled();
  }

  /** Every answer is in, and drawn. */
  async settled() {
    await this.page.locator("#app[aria-busy=false]").waitFor();
    await this.page.evaluate(() => new Promise(globalThis.requestAnimationFrame));
  }

  /** Picks an option, or types into the box beside a slider. */
  async set(values) {
    for (const [label, value] of Object.entries(values)) {
      if (typeof value === "number") await this.box(label).fill(String(value));
      else
        await this.page
          .getByRole("combobox", { name: label, exact: true })
          .selectOption({ label: value });
    }
    await this.settled();
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
    await this.settled();
  }

  async reset() {
    await this.page.getByRole("button", { name: "Reset the scene" }).click();
    await this.settled();
  }

  async middleOf(selector) {
    const { x, y, width, height } = await this.page.locator(selector).boundingBox();
    return { x: x + width / 2, y: y + height / 2 };
  }

  /** Returns how far the element had moved just before it was let go. */
  async drag(selector, right, down) {
    await this.page.locator(selector).scrollIntoViewIfNeeded();
    const { x, y } = await this.middleOf(selector);
    await this.page.mouse.move(x, y);
    await this.page.mouse.down();
    await this.page.mouse.move(x + right, y + down, { steps: 2 });
    await this.settled();
    const held = await this.middleOf(selector);
    await this.page.mouse.up();
    await this.settled();
    return { right: held.x - x, down: held.y - y };
  }

  box(label) {
    return this.page.getByRole("spinbutton", { name: `${label}, as a number`, exact: true });
  }

  async number(label) {
    return Number(await this.box(label).inputValue());
  }

  /** What is said beside a slider. */
  async note(label) {
    return this.text(`#${await this.box(label).getAttribute("aria-describedby")}`);
  }

  text(selector) {
    return this.page.locator(selector).textContent();
  }

  rows() {
    return this.page
      .locator("#shots tbody tr")
      .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
  }

  async snippet(format) {
    await this.page.getByRole("radio", { name: format, exact: true }).check();
    return this.text("#snippet");
  }

  /** How many pixels of the 3D scene are close to each of the legend's colours. */
  async pixelsOf(...names) {
    const style = "#verdict, #status, #legend, #tools, .labels { visibility: hidden }";
    const png = await this.page.locator("#view").screenshot({ style });
    return this.page.evaluate(
      async ([base64, names]) => {
        const { document, getComputedStyle, Image, OffscreenCanvas } = globalThis;
        const image = Object.assign(new Image(), { src: `data:image/png;base64,${base64}` });
        await image.decode();
        const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d", {
          willReadFrequently: true,
        });
        canvas.drawImage(image, 0, 0);
        const { data } = canvas.getImageData(0, 0, image.width, image.height);
        return names.map((name) => {
          const hex = getComputedStyle(document.body).getPropertyValue(`--${name}`);
          const color = hex.match(/\w\w/g).map((pair) => parseInt(pair, 16));
          let count = 0;
          for (let i = 0; i < data.length; i += 4) {
            if (color.every((value, j) => Math.abs(data[i + j] - value) < 12)) count++;
          }
          return count;
        });
      },
      [png.toString("base64"), names],
    );
  }
}
