// The config that made the stored fixtures, and that must go on opening them.
import { debounce, pipeline, Rejection, schedule } from "../../dist/index.js";
import { documents } from "../../dist/kits/documents/index.js";
import { meetings } from "../../dist/kits/meetings/index.js";
import { loadStep } from "../../dist/kits/sync/index.js";

/** When the fixtures were made, by their own clock. */
export const MADE_AT = Date.parse("2027-01-04T00:30:00Z");

/** A clock that runs on from that time, or from some hours later. */
export function clockAt(hoursLater = 0) {
  const offset = MADE_AT + hoursLater * 3_600_000 - Date.now();
  return {
    now: () => Date.now() + offset,
    after(delayMs, callback) {
      const timer = setTimeout(callback, Math.min(delayMs, 2 ** 31 - 1));
      return () => clearTimeout(timer);
    },
  };
}

/** `shipped` gets each outside effect. While `isBroken`, the line "late" cannot be shipped. */
export function siteConfig({ shipped = [], isBroken = false, modelUrl = "http://127.0.0.1:9/v1" } = {}) {
  const orders = pipeline("orders")
    .step("check", ({ data }) => ({ note: data.isLarge ? "Đơn hàng lớn. ".repeat(6000) : "" }))
    .each(
      "shipments",
      ({ data }) => data.lines,
      async ({ item, once }) => {
        const tracking = await once("ship", () => shipped.push(item) && `tracking-${item}`);
        if (isBroken && item === "late") throw new Rejection("no-courier", "No courier came");
        return tracking;
      },
    )
    .waitFor("approval")
    .step("close", ({ data }) => ({
      shipments: data.shipments,
      noted: data.note.length,
      token: data.token?.reveal().length,
    }));
  return {
    log: "silent",
    pipelines: [
      orders,
      pipeline("echo").step("echo", ({ data }) => data),
      pipeline("wards").append(loadStep({ target: "sqlite:wards.db", table: "wards" })),
      documents(),
      meetings({ model: { url: modelUrl, name: "scripted" }, roster: ["Nguyễn Thị Lan"], timezone: "UTC" }),
    ],
    triggers: [
      schedule({ name: "hourly", pipeline: "echo", cron: "@hourly", timezone: "UTC" }),
      debounce({ name: "chat", pipeline: "echo", quiet: "10m" }),
    ],
  };
}
