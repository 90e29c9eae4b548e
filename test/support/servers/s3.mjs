import { writeFileSync } from "node:fs";
import path from "node:path";
import { CreateBucketCommand, ListObjectsV2Command, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { findProgram } from "./programs.mjs";
import { freePort, HOST, launch, serverFolder } from "./server.mjs";

const Bucket = "millrace";
const credentials = { accessKeyId: "test-key", secretAccessKey: "test-secret" };

/** Starts a SeaweedFS of its own, with one bucket. */
export async function startS3() {
  const folder = serverFolder("s3");
  const identity = {
    name: "test",
    credentials: [{ accessKey: credentials.accessKeyId, secretKey: credentials.secretAccessKey }],
    actions: ["Admin", "Read", "Write", "List"],
  };
  writeFileSync(path.join(folder, "s3.json"), JSON.stringify({ identities: [identity] }));
  const ports = {};
  for (const part of ["master", "volume", "filer", "s3"]) {
    ports[`${part}.port`] = await freePort();
    ports[`${part}.port.grpc`] = await freePort();
  }
  const flags = {
    ...ports,
    dir: folder,
    ip: HOST,
    "ip.bind": HOST,
    "master.peers": "none",
    "master.telemetry": false,
    "master.volumeSizeLimitMB": 512,
    "volume.max": 32,
    "volume.minFreeSpace": "100MiB",
    "filer.localSocket": path.join(folder, "filer.sock"),
    s3: true,
    "s3.config": "s3.json",
    "s3.ip.bind": HOST,
    "s3.localSocket": path.join(folder, "s3.sock"),
    "s3.port.iceberg": 0,
  };
  const endpoint = `http://${HOST}:${ports["s3.port"]}`;
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";
  const client = clientFor(endpoint);
  async function isReady() {
    await client.send(new CreateBucketCommand({ Bucket })).catch(() => {});
    // Large enough to need a volume, which the first write has made.
    const write = new PutObjectCommand({ Bucket, Key: "ready", Body: Buffer.alloc(100_000) });
    return client.send(write).then(Boolean, () => false);
  }
  const args = ["server", ...Object.entries(flags).map(([name, value]) => `-${name}=${value}`)];
  const server = await launch({ command: findProgram("weed"), args, folder, isReady });
  return Object.assign(server, { endpoint });
}

/** The blobs URL of a prefix in the test bucket. */
export function blobsUrl(endpoint, prefix) {
  return `s3://${credentials.accessKeyId}:${credentials.secretAccessKey}@${Bucket}/${prefix}?endpoint=${endpoint}`;
}

/** A plain client for the test bucket's server. */
export function clientFor(endpoint) {
  const checksums = { requestChecksumCalculation: "WHEN_REQUIRED", responseChecksumValidation: "WHEN_REQUIRED" };
  return new S3Client({
    endpoint,
    credentials,
    region: "us-east-1",
    forcePathStyle: true,
    maxAttempts: 1,
    ...checksums,
  });
}

/** The keys of the objects under a blobs URL. */
export async function objectsAt(url) {
  const { pathname, searchParams } = new URL(url);
  const listing = new ListObjectsV2Command({ Bucket, Prefix: `${pathname.slice(1)}/` });
  return ((await clientFor(searchParams.get("endpoint")).send(listing)).Contents ?? []).map(({ Key }) => Key);
}
