// What a new user types, follows and drags in the first scene.
import assert from "node:assert/strict";
import { after, afterEach, before, beforeEach, describe, it } from "node:test";
import { assertShows, assertTableAnswers, call, scene } from "./api.js";
import { launch, Playground } from "./browser.js";

const overlaps = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

describe("a new user", () => {
  let browser, playground, page;

  before(async () => {
    browser = await launch();
    playground = await Playground.start(browser, { hasTouch: true });
    page = playground.page;
    await playground.open();
  });
  beforeEach(() => playground.follow(""));
  afterEach(() => assert.deepEqual(playground.complaints.splice(0), []));
  after(() => browser.close());

  /** Stops the server's process while `act` runs. */
  async function whilePaused(act) {
    const server = Number(process.env.SERVER_PID);
    process.kill(server, "SIGSTOP");
    try {
      await act();
    } finally {
      process.kill(server, "SIGCONT");
    }
    await playground.settled();
  }

  it("types a decimal comma, and is asked about one that may mark thousands", async () => {
    await playground.box("Gravity").selectText();
    await playground.press("8", ",", "5");
    await assertTableAnswers(playground, scene({ world: { gravity: { y: -8.5 } } }));
    await playground.press("ArrowUp");
    assert.equal(await playground.box("Gravity").inputValue(), "8.6");
    await playground.box("Speed").fill("1,200");
    assert.equal(await playground.note("Speed"), "Write 1200 or 1.200.");
    await playground.follow("gravity=9,5");
    assert.equal(await playground.number("Gravity"), 9.5);
  });

  it("is told to shoot at point blank", async () => {
    await playground.follow("x=2");
    assert.match(await playground.text("#advice"), /^Shoot The target is inside the barrel's/);
    assert.equal(await playground.text("#aimed h2"), "Deadeye: point blank");
  });

  it("gets advice on the arc that is fired", async () => {
    await playground.follow("wall=0&arc=latest&motion=turning&x=10");
    const target = { position: { x: 10, y: 1.5 }, velocity: { z: 3 }, turn_rate_degrees: 25 };
    const { solutions } = await call(
      "ComputeIntercept",
      scene({ world: { obstacles: [] }, target }),
    );
    const [, turn] = /^Hold The target turns (\S+)°/.exec(await playground.text("#advice"));
    assertShows(turn, 25 * solutions.at(-1).flight_time);

    await playground.set({ Motion: "Standing still" });
    const [, lob] = await playground.rows();
    assert.equal(await playground.text("#advice"), `Shoot It can be hit in ${lob[4]}.`);
  });

  it("gets one answer from the card, its colour, the drawing and the advice", async () => {
    for (const [link, outcome] of [
      ["x=53", "out of reach"],
      ["gravity=-9.8", "blocked"],
      ["gravity=-2&wall=0&y=9", "hit"],
      ["wall=30", "blocked"],
      ["wall=0&method=METHOD_COSINES_3D", "miss"],
      ["wall=0&y=0&x=13&method=METHOD_COSINES_3D&speed=26", "hit"],
    ]) {
      await playground.follow(link);
      const hits = outcome === "hit";
      assert.equal((await playground.text("#aimed h2")).split(": ")[1], outcome, link);
      assert.match(await playground.text("#advice"), hits ? /^Shoot/ : /^Hold/, link);
      if (hits) assert.ok(parseFloat(await playground.text("#aimed strong")) <= 1, link);
      const color = await page
        .locator("#aimed h2")
        .evaluate((it) => globalThis.getComputedStyle(it).color);
      assert.equal(color === "rgb(53, 232, 189)", hits, link);
      assert.equal(await page.locator(".tag.hit").count(), Number(hits), link);
    }
  });

  it("empties a box while an answer is on its way", async () => {
    await whilePaused(async () => {
      await playground.box("Speed").focus();
      for (const key of ["End", "Backspace", "Backspace"]) await page.keyboard.press(key);
    });
    assert.equal(await playground.note("Speed"), "Enter a number.");
    await playground.press("2", "5");
    assert.equal(await playground.note("Speed"), "");
  });

  it("sees that the page waits for a paused server", async () => {
    const dimmed = () =>
      page.locator("#misses").evaluate((it) => globalThis.getComputedStyle(it).opacity < 1);
    await whilePaused(async () => {
      await playground.box("Speed").fill("26");
      await page.getByText("Waiting for the server").waitFor({ timeout: 10_000 });
      assert.ok(await dimmed());
    });
    assert.equal(await playground.text("#waiting"), "");
    assert.ok(!(await dimmed()));
  });

  it("sees the target past every label", async () => {
    for (const link of ["speed=30.5", "speed=30.5&wallX=36", "x=20&wall=5"]) {
      await playground.follow(link);
      const target = await page.locator("#target-handle").boundingBox();
      const tags = await page.locator(".tag").all();
      assert.ok(tags.length >= 2);
      for (const tag of tags) assert.ok(!overlaps(await tag.boundingBox(), target), link);
    }
  });

  it("is told the page's own limit on a flight", async () => {
    await playground.follow("mode=flight_time&time=21&speed=200");
    assert.equal(
      await playground.text("#advice"),
      "Hold A shot takes 21.00 s, and this page's limit is 20 s.",
    );
    assert.equal(await playground.text("#aimed h2"), "Deadeye: takes too long");
    await playground.follow("speed=200");
    assert.match(await playground.text("#advice"), /wall stops the shot.*limit is 20 s/);
  });

  it("moves the target to round numbers", async () => {
    await playground.follow("x=17.9&z=1.3");
    await page.locator("#target-handle").press("ArrowLeft");
    await playground.press("ArrowUp");
    assert.equal(await playground.box("Target X").inputValue(), "16.9");
    assert.equal(await playground.box("Target Z").inputValue(), "0.3");
    await playground.drag("#target-handle", 37, 5);
    assert.match(await playground.snippet("Link"), /#x=\d+(\.\d)?&z=-?\d+(\.\d)?$/);
  });

  it("scrolls a phone from a slider's track, and keeps errors and advice in view", async () => {
    await page.setViewportSize({ width: 390, height: 760 });
    const touch = await page.context().newCDPSession(page);
    const swipe = async (right, down) => {
      await page.locator("#gravity").evaluate((it) => it.scrollIntoView({ block: "center" }));
      const { x, y } = await playground.middleOf("#gravity");
      const scrolled = () => page.evaluate(() => globalThis.scrollY);
      const before = await scrolled();
      for (const [i, type] of ["touchStart", "touchMove", "touchMove", "touchMove"].entries()) {
        const touchPoints = [{ x: x + 20 + (i * right) / 3, y: y + (i * down) / 3 }];
        await touch.send("Input.dispatchTouchEvent", { type, touchPoints });
      }
      await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
      await playground.settled();
      return (await scrolled()) - before;
    };
    const inView = async (selector) => {
      const { y, height } = await page.locator(selector).boundingBox();
      return y >= 0 && y + height <= 760;
    };

    await swipe(-60, 0);
    const slid = await playground.number("Gravity");
    assert.ok(slid < 13 && slid !== 9.8, `a finger slid it to ${slid}`);
    assert.ok((await swipe(2, -120)) > 50);
    assert.equal(await playground.number("Gravity"), slid);
    assert.equal(Number(await page.locator("#gravity").inputValue()), slid);
    assert.ok(await inView("#advice"));
    await playground.set({ "Wall height": -3 });
    assert.match(await playground.text("#problem"), /^Wall height: is -3;/);
    assert.ok(await inView("#problem"));
  });
});
