import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, afterEach, before, beforeEach, describe, it } from "node:test";
import {
  assertRangeAnswers,
  assertShows,
  assertTableAnswers,
  call,
  scene,
  SERVER,
  textbookMiss,
} from "./api.js";
import { launch, Playground } from "./browser.js";

function shell(command, env) {
  const options = { env: { ...process.env, ...env }, stdio: "pipe", timeout: 60_000 };
  return JSON.parse(execFileSync("sh", ["-c", command], options));
}

describe("the playground", () => {
  let browser, playground, page;

  before(async () => {
    browser = await launch();
    playground = await Playground.start(browser);
    page = playground.page;
    await playground.open();
  });
  beforeEach(() => playground.reset());
  afterEach(() => assert.deepEqual(playground.complaints.splice(0), []));
  after(() => browser.close());

  it("is the built page, and asks no other host", async () => {
    const built = readFileSync(
      new URL("../../client/web/dist/index.html", import.meta.url),
      "utf8",
    );
    assert.ok(
      (await (await fetch(SERVER)).text()) === built,
      "the server holds another page: build it again",
    );
    assert.deepEqual(
      playground.requests.filter((url) => !url.startsWith(SERVER)),
      [],
    );
  });

  it("opens on a hit beside the textbook's miss, with the API's numbers", async () => {
    const request = scene();
    await assertTableAnswers(playground, request);
    assert.deepEqual(
      (await playground.rows()).map(([name]) => name),
      ["Hit", "Blocked by the wall", "Textbook"],
    );
    assert.equal(await playground.text("#aimed strong"), "0.00 m");
    const miss = await textbookMiss(request);
    assert.ok(miss > 5);
    assertShows(await playground.text("#textbook strong"), miss, 1e-3);
    assert.match(await playground.text("#advice"), /^Shoot /);
    await assertRangeAnswers(playground, request);
  });

  it("draws each kind of arc, and only while there is one", async () => {
    const kinds = ["hit", "textbook", "rejected", "scatter"];
    const drawn = async () => (await playground.pixelsOf(...kinds)).map((count) => count > 10);
    assert.deepEqual(await drawn(), [true, true, true, false]);
    await playground.set({ "Wall height": 0, Scatter: 6 });
    assert.deepEqual(await drawn(), [true, true, false, true]);
  });

  it("follows a slider that the mouse moves", async () => {
    await playground.drag("#speed", 12, 0);
    const speed = await playground.number("Speed");
    assert.ok(speed > 30);
    await assertTableAnswers(playground, scene({ launch: { speed } }));
    await assertRangeAnswers(playground, scene({ launch: { speed } }));
  });

  it("follows the target as it is dragged", async () => {
    const { right, down } = await playground.drag("#target-handle", -60, 10);
    assert.ok(Math.hypot(right + 60, down - 10) < 2, `it moved by ${right}, ${down}`);
    const position = {
      x: await playground.number("Target X"),
      y: 1.5,
      z: await playground.number("Target Z"),
    };
    assert.ok(position.x < 38);
    const request = scene({ target: { position } });
    await assertTableAnswers(playground, request);
    assert.equal(await playground.text("#aimed strong"), "0.00 m");
  });

  it("works by keyboard", async () => {
    await page.locator("canvas").focus();
    await playground.press("Tab", "ArrowLeft", "Shift+ArrowDown", "PageUp");
    await page.locator("#mode").focus();
    await playground.press("Tab", "ArrowRight", "ArrowRight");
    const position = { x: 39, y: 2.5, z: 5 };
    await assertTableAnswers(playground, scene({ launch: { speed: 25 }, target: { position } }));
  });

  it("hits in every launch mode", async () => {
    await playground.set({ Speed: 30 });
    const limited = (launch) => {
      const request = scene({ launch });
      return { ...request, shooter: { ...request.shooter, max_speed: 30 } };
    };
    for (const [change, request] of [
      [{ "Arc height": 16 }, limited({ apex_height: 16 })],
      [{ "Flight time": 3.5 }, limited({ flight_time: 3.5 })],
      [{ Pitch: 60 }, limited({ pitch_degrees: 60 })],
      [{ "Launch mode": "Least speed" }, limited({ least_speed: {} })],
      [
        { "Launch mode": "Soonest, up to the speed" },
        scene({ launch: { speed_range: { max_speed: 30 } } }),
      ],
      [
        { "Launch mode": "Ground speed and arc height" },
        scene({ launch: { lateral: { speed: 30, apex_height: 16 } } }),
      ],
    ]) {
      await playground.set(change);
      await assertTableAnswers(playground, request);
      assert.equal(await playground.text("#aimed strong"), "0.00 m", JSON.stringify(change));
    }
  });

  it("follows a shot down to a target below the ground", async () => {
    await playground.set({ "Target Y": -5 });
    assert.equal(await playground.text("#aimed strong"), "0.00 m");
  });

  it("takes an engine's own damping, and sends gravity, drag and wind", async () => {
    await playground.set({
      Engine: "Jolt",
      Gravity: 8,
      "Air drag": 0.002,
      "Wind push": 1,
      "Wind speed": -6,
    });
    const request = scene({
      world: { engine: "ENGINE_JOLT", gravity: { y: -8 }, wind: { z: -6 } },
      projectile: { linear_damping: undefined, quadratic_drag: 0.002, acceleration: { z: 1 } },
    });
    await assertTableAnswers(playground, request);
    assert.equal(await playground.text("#aimed strong"), "0.00 m");
  });

  it("offers every engine that counts in seconds", async () => {
    const { engines } = await call("GetServerInfo", {});
    const offered = await page
      .locator("#engine option")
      .evaluateAll((options) => options.map(({ value }) => value));
    const usable = engines.filter(
      ({ engine, time_step }) => engine !== "ENGINE_CUSTOM" && time_step < 1,
    );
    assert.deepEqual(offered.sort(), usable.map(({ engine }) => engine).sort());
  });

  it("shows a classic method's miss", async () => {
    await playground.set({ "Wall height": 0, Method: "Cosines, in 3D" });
    await assertTableAnswers(playground, {
      ...scene({ world: { obstacles: [] } }),
      method: "METHOD_COSINES_3D",
    });
    assert.match(await playground.text("#aimed h2"), /^Cosines, in 3D: miss/);
  });

  it("moves the target as the server predicts, and says when to hold", async () => {
    for (const [Motion, advice] of [
      ["Running straight", /^Shoot /],
      ["Turning", /^Hold The target turns \d+\.\d° before impact/],
      ["Speeding up", /^Hold The target is still speeding up/],
    ]) {
      await playground.set({ Heading: -30, Motion });
      assert.equal(await playground.text("#aimed strong"), "0.00 m", Motion);
      assert.match(await playground.text("#advice"), advice);
    }
    await playground.set({ Motion: "Standing still", "Wall height": 30 });
    assert.match(await playground.text("#advice"), /^Hold The wall stops the shot/);
    await playground.set({ "Wall height": 0, Speed: 10 });
    const { required_speed } = await call(
      "ComputeIntercept",
      scene({ world: { obstacles: [] }, launch: { speed: 10 } }),
    );
    const [, shown] = /out of reach\. It takes (.*)/.exec(await playground.text("#advice"));
    assertShows(shown, required_speed);
  });

  it("puts the server's errors and warnings beside their controls", async () => {
    await playground.set({ Speed: -5 });
    const { message } = await call("ComputeIntercept", scene({ launch: { speed: -5 } }));
    assert.equal(await playground.note("Speed"), message.replace("projectile.speed", "Speed"));
    assert.equal(await playground.box("Speed").getAttribute("aria-invalid"), "true");
    assert.deepEqual(await playground.rows(), []);

    for (const [label, value, start] of [
      ["Drag", -2, "is -2; must"],
      ["Scatter", -1, "is -1; must"],
      ["Wall height", -3, "is -3; must"],
      ["Gravity", 2e12, "is 2000000000000; must"],
      ["Target Z", 1e13, "is 10000000000000; must"],
      ["Wind speed", 5, "has no effect"],
    ]) {
      await playground.reset();
      await playground.set({ [label]: value });
      const notes = await page.locator(".note:not(:empty)").allTextContents();
      assert.deepEqual(notes, [await playground.note(label)]);
      assert.ok(notes[0].startsWith(`${label}: ${start}`), notes[0]);
    }
    await assertTableAnswers(playground, scene());
  });

  it("shows commands that run, and copies them", async () => {
    await playground.set({ Speed: 27, Scatter: 2 });
    const expected = await call("ComputeIntercept", JSON.parse(await playground.snippet("JSON")));
    assert.equal(expected.scattered_shots.length, 12);

    // The page can only name the default gRPC port.
    const grpcurl = (await playground.snippet("grpcurl")).replace(
      "127.0.0.1:50051",
      process.env.GRPC_ADDRESS,
    );
    const [shot] = shell(grpcurl).solutions;
    // grpcurl may print either spelling.
    assert.equal(shot.flight_time ?? shot.flightTime, expected.solutions[0].flight_time);

    await playground.snippet("curl");
    await page.getByRole("button", { name: "Copy" }).click();
    await page.getByRole("button", { name: "Copied" }).waitFor();
    assert.deepEqual(
      shell(await page.evaluate(() => globalThis.navigator.clipboard.readText())),
      expected,
    );
  });

  it("restores a scene from its link", async () => {
    await playground.set({ Engine: "Bullet", Pitch: 62, Pace: 2, "Target Z": -4, "Wall X": 12.5 });
    const state = async () => [await playground.rows(), await playground.snippet("JSON")];
    const shared = await state();
    await playground.open(await playground.snippet("Link"));
    assert.deepEqual(await state(), shared);
  });

  it("skips what it cannot read in a link, and shows it as text", async () => {
    const text = "<i id=markup>it's $(text)</i>";
    await page.goto(
      `${SERVER}#${new URLSearchParams({ speed: 26, engine: text, gravity: "NaN", toString: 1 })}`,
    );
    await page.getByText("Skipped in the link").waitFor();
    const skipped = [`engine=${text}`, "gravity=NaN", "toString=1"];
    assert.equal(
      await playground.text("#problem"),
      skipped.map((part) => `Skipped in the link: ${part}`).join("\n"),
    );
    assert.equal(await page.locator("#markup").count(), 0);
    await assertTableAnswers(playground, scene({ launch: { speed: 26 } }));
    assert.equal(shell(await playground.snippet("curl")).outcome, "OUTCOME_HIT");
  });

  it("says when the server is out of reach, and recovers", async () => {
    await page.context().setOffline(true);
    await playground.set({ Speed: 26 });
    await page.context().setOffline(false);
    assert.match(await playground.text("#problem"), /did not answer/);
    await page.getByRole("button", { name: "Fire" }).click();
    await playground.settled();
    await assertTableAnswers(playground, scene({ launch: { speed: 26 } }));
  });

  it("fits a narrow window", async () => {
    await page.setViewportSize({ width: 340, height: 640 });
    await playground.set({ "Target X": 35 });
    assert.equal(await page.locator("html").evaluate((html) => html.scrollWidth), 340);
    await playground.drag("#target-handle", -20, 0);
    assert.ok((await playground.number("Target X")) < 34);
  });

  it("fires by itself unless motion is reduced, and then rests", async () => {
    await playground.set({ Speed: 25 });
    assert.equal(await playground.text("#fire"), "Fire");
    await page.emulateMedia({ reducedMotion: "no-preference" });
    await playground.set({ Motion: "Running straight" });
    assert.equal(await playground.text("#fire"), "Stop");
    await playground.set({ Motion: "Standing still", "Flight time": 0.5 });
    await page.getByRole("button", { name: "Fire" }).waitFor();
    await page.emulateMedia({ reducedMotion: "reduce" });
  });

  it("asks for the token of a server that has one, and keeps it out of what it shows", async () => {
    const token = process.env.TOKEN;
    await playground.open(`http://${process.env.TOKEN_HTTP_ADDRESS}/`);
    await page.getByLabel("Bearer token").fill(token);
    await playground.press("Enter");
    await assertTableAnswers(playground, scene());
    const curl = await playground.snippet("curl");
    assert.ok(!(curl + (await playground.snippet("Link"))).includes(token));
    assert.equal(shell(curl, { DEADEYE_TOKEN: token }).outcome, "OUTCOME_HIT");
  });
});
