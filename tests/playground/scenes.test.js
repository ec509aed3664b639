// The tank, the grenade and the opponent, and a user's own level.
import assert from "node:assert/strict";
import { after, afterEach, before, describe, it } from "node:test";
import { assertShows, call } from "./api.js";
import { launch, Playground } from "./browser.js";
import { YARD } from "./levels.js";

const RADIANS = Math.PI / 180;

describe("the scenes", () => {
  let browser, playground, page;

  before(async () => {
    browser = await launch();
    playground = await Playground.start(browser);
    page = playground.page;
    await playground.open();
  });
  afterEach(() => assert.deepEqual(playground.complaints.splice(0), []));
  after(() => browser.close());

  const shownRequest = async () => JSON.parse(await playground.snippet("JSON"));
  const figure = async (selector) => parseFloat(await playground.text(selector));

  async function give(...files) {
    const given = files.map(([name, content]) => ({
      name,
      mimeType: "",
      buffer: Buffer.from(content),
    }));
    await page.locator("#level-file").setInputFiles(given);
    await page.getByText(`${files[0][0]}: `).waitFor();
    await playground.settled();
  }

  it("aims a tank in its hull's frame, where a level aim misses", async () => {
    await playground.set({ Scene: "A tank on a slope" });
    assert.equal(await playground.text("#aimed strong"), "0.00 m");
    assert.equal(await playground.text("#textbook h2"), "Level aim: miss");
    const drawn = await playground.pixelsOf("hit", "textbook");
    assert.ok(drawn.every((count) => count > 10));

    // Facing straight downhill, the gun is raised by the slope on top of the world's pitch.
    await playground.set({
      "Hull heading": 90,
      Slope: 10,
      Motion: "Standing still",
      "Target Z": 0,
    });
    const [[name, gunPitch, gunYaw, worldPitch]] = await playground.rows();
    assert.deepEqual([name, gunYaw], ["Hit", "0.0°"]);
    assertShows(gunPitch, parseFloat(worldPitch) + 10, 0.05);
    const { shooter } = await shownRequest();
    assert.ok(Math.abs(shooter.position.y - 12 * Math.tan(10 * RADIANS)) < 1e-3);

    await playground.set({ Slope: 30 });
    assert.match(await playground.text("#advice"), /^Hold Every shot breaks a limit/);
    await playground.set({ Slope: 0 });
    assert.equal(await playground.text("#textbook h2"), "Level aim: hit");
    await playground.set({ Slope: 95 });
    assert.equal(await playground.note("Slope"), "Slope: is 95; must be from 0 to 40");
  });

  it("restores a scene from its link, less what that scene does not have", async () => {
    await playground.follow("scene=tank&slope=9&wall=3");
    assert.equal(await playground.number("Slope"), 9);
    assert.equal(await playground.text("#problem"), "Skipped in the link: wall=3");
    assert.match(await playground.snippet("Link"), /#scene=tank&slope=9$/);
  });

  it("throws a grenade round a corner, and shows its spread", async () => {
    await playground.set({ Scene: "A grenade round a corner" });
    const { throws } = await call("ComputeThrow", await shownRequest());
    assert.equal((await playground.rows()).length, throws.length);
    assert.ok(throws[0].contacts.some(({ obstacle_name }) => obstacle_name.endsWith("wall")));
    const share = await figure("#aimed strong");
    assert.equal(share, Math.round(100 * throws[0].success_share));
    assert.ok(Math.abs((await figure("#range")) / 40 - share / 100) < 0.2);
    assert.equal(await playground.text("#textbook h2"), "Direct throw: miss");
    const drawn = await playground.pixelsOf("hit", "scatter");
    assert.ok(drawn.every((count) => count > 10));

    await playground.set({ Arrival: "Comes to rest there" });
    assert.match(await playground.text("#advice"), /^Shoot /);
    await playground.set({ "Top speed": 2 });
    assert.match(await playground.text("#advice"), /^Hold The search found no throw/);
  });

  it("takes a dropped level, and throws where it is clicked", async () => {
    await playground.follow("");
    await page.evaluate((text) => {
      const { DataTransfer, DragEvent, File, document } = globalThis;
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], "yard.obj"));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }, YARD.obj);
    await page.getByText("yard.obj: 4 triangles, 20.0 by 20.0 m").waitFor();
    await playground.settled();

    const from = await playground.middleOf("#thrower-handle");
    const to = await playground.middleOf("#target-handle");
    const before = await shownRequest();
    await page.mouse.click((from.x + to.x) / 2, (from.y + to.y) / 2);
    await playground.settled();
    const { target, shooter } = await shownRequest();
    assert.equal(target.position.y, 2);
    for (const axis of ["x", "z"]) {
      const middle = (shooter.position[axis] + before.target.position[axis]) / 2;
      assert.ok(Math.abs(target.position[axis] - middle) < 1);
    }
    assert.match(await playground.text("#advice"), /^Shoot /);

    await playground.reset();
    assert.match(await playground.text("#level-summary"), /^The corridor/);
  });

  it("gives the server the same floor from each form of file", async () => {
    const dropsOn = async (x, z) => {
      const { world } = await shownRequest();
      const launch_position = { x, y: 9, z };
      const { contacts } = await call("ComputeTrajectory", {
        world,
        launch_position,
        landing_height: -9,
      });
      return contacts
        .map(({ obstacle_name, point }) => `${obstacle_name} at ${point.y.toFixed(3)}`)
        .join();
    };
    await playground.follow("scene=grenade");
    for (const files of [
      [["windows.OBJ", `\ufeff${YARD.obj.replaceAll("\n", "\r\n")}`]],
      [["yard.glb", YARD.glb]],
      [
        [
          "embedded.gltf",
          YARD.gltf(`data:application/octet-stream;base64,${YARD.bin.toString("base64")}`),
        ],
      ],
      [
        ["split.gltf", YARD.gltf("the%20yard.bin")],
        ["the yard.bin", YARD.bin],
      ],
    ]) {
      await give(...files);
      assert.deepEqual(
        [await dropsOn(15, 5), await dropsOn(12, 12)],
        ["yard at 2.000", ""],
        files[0][0],
      );
    }
    await give([
      "z-up.obj",
      YARD.obj.replace(
        /^v (\S+) (\S+) (\S+)/gm,
        (_, x, y, z) => `v ${10 * x} ${-10 * z} ${10 * y}`,
      ),
    ]);
    await playground.set({ "Its up axis": "Z", Scale: 0.1 });
    assert.equal(await dropsOn(15, 5), "yard at 2.000");
    assert.equal(await playground.number("Thrower Y"), 2);
  });

  it("says what is wrong with a file, and fetches nothing that one names", async () => {
    await playground.follow("scene=grenade");
    for (const [name, content, why] of [
      ["comma.obj", "v 0 0 0\nv 1,5 0 0", /line 2: .*"1,5 0 0"/],
      ["short.obj", "v 0 0 0\nf 1 2 3", /line 2: there is no vertex 2/],
      ["empty.obj", "", /no faces/],
      ["lone.gltf", YARD.gltf("yard.bin"), /needs yard\.bin/],
      [
        "draco.gltf",
        '{"asset": {"version": "2.0"}, "extensionsRequired": ["KHR_draco_mesh_compression"]}',
        /without compression/,
      ],
      ["level.fbx", "", /\.obj, \.gltf or \.glb/],
    ]) {
      await give([name, content]);
      assert.match(await playground.text("#problem"), why);
    }
    assert.deepEqual(
      playground.requests.filter((url) => /\.(bin|png)$/.test(url)),
      [],
    );
  });

  it("gives a strafing opponent's futures, and a chance that the page's own runs bear out", async () => {
    await playground.set({ Scene: "A strafing opponent" });
    const { hit_chance } = await call("ComputeBestShot", await shownRequest());
    assert.equal(await figure("#aimed strong"), Math.round(100 * hit_chance));
    const [best, exact] = (await playground.rows()).map(([, share]) => parseFloat(share) / 100);
    assert.ok(Math.abs(best - hit_chance) < 0.1, `${best} of runs, at a chance of ${hit_chance}`);
    assert.ok(best > exact);

    // One that hardly ever turns is simply led.
    await playground.set({ "Longest run": 10, "Shortest run": 9 });
    assert.ok((await figure("#aimed strong")) > 85 && (await figure("#textbook strong")) > 85);
    await playground.set({ Pace: -1 });
    assert.match(await playground.note("Pace"), /^Pace: is -1; must/);
  });
});
