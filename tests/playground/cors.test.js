// A browser game, whose page comes from another origin than the server's.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, describe, it } from "node:test";
import { launch } from "./browser.js";

// Only the server that has a token has --cors_origins.
const { HTTP_ADDRESS, TOKEN_HTTP_ADDRESS, TOKEN } = process.env;

describe("a page of another origin", () => {
  let browser, page, site;

  before(async () => {
    site = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
    await once(site, "listening");
    browser = await launch();
    page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${site.address().port}/`);
  });

  after(async () => {
    await browser.close();
    site.close();
  });

  const reach = (address, token) =>
    page.evaluate(
      async ([address, token]) => {
        const response = await fetch(`http://${address}/v1/ComputeRange`, {
          method: "POST",
          headers: { "Content-Type": "application/json", Authorization: `Bearer ${token}` },
          body: JSON.stringify({ world: { gravity: { y: -10 } }, projectile: { speed: 30 } }),
        });
        return response.json();
      },
      [address, token],
    );

  it("reads answers and errors from a server that allows it", async () => {
    assert.equal(Math.round((await reach(TOKEN_HTTP_ADDRESS, TOKEN)).range), 90);
    assert.equal((await reach(TOKEN_HTTP_ADDRESS, "wrong")).code, 16);
  });

  it("is kept out by default", () => assert.rejects(reach(HTTP_ADDRESS, TOKEN), /Failed to fetch/));
});
