import { expect, test } from "vitest";
import { readLine } from "../../src/engine/worker/log-line.js";

const OF_THE_RUN = 'hunter"2\\';

test.each([
  [["Signing in", { user: "erp", password: "hunter2" }], "Signing in { user: 'erp', password: '[secret]' }"],
  [["With %j", { s3: { secretKey: "hunter2" } }], 'With {"s3":{"secretKey":"[secret]"}}'],
  [["With %j and %j", [OF_THE_RUN], OF_THE_RUN], 'With ["[secret]"] and "[secret]"'],
  [["At %s", new URL("https://erp.test/a?access_token=hunter2")], "At https://erp.test/a?access_token=[secret]"],
  [
    ["GET /cards?key=hunter2&page=2&X-Amz-Signature=hunter2"],
    "GET /cards?key=[secret]&page=2&X-Amz-Signature=[secret]",
  ],
  [["At mysql://erp:hunter@2@db.test/erp"], "At mysql://erp:[secret]@db.test/erp"],
  [["Sent Bearer hunter2.hunter2.hunter2"], "Sent Bearer [secret]"],
])("a line's message holds no credential: %j", (words, message) => {
  expect(readLine(words, {}, [OF_THE_RUN])).toEqual({ message });
});

test.each(["Bearer token missing", "https://erp.test:8443/a@b?monkey=1&tokens=5", "100% of a@b.test"])(
  "what only resembles a credential stays: %s",
  (message) => expect(readLine([message], {}, [])).toEqual({ message }),
);
