import { S3Client } from "@aws-sdk/client-s3";
import { HttpsProxyAgent } from "https-proxy-agent";
import { getProxyForUrl } from "proxy-from-env";
import type { BucketAddress } from "./address.js";

/** Each open download holds a connection, and a step may keep one open while it uploads. */
const MOST_CONNECTIONS = 512;

/** A client for the bucket. */
export function createClient(address: BucketAddress, env = process.env): S3Client {
  const endpoint = address.endpoint || env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || undefined;
  // Other stores have no regions, but the SDK insists on one. On AWS, a profile may name it.
  const region =
    address.region ||
    env.AWS_REGION ||
    env.AWS_DEFAULT_REGION ||
    (env.AWS_PROFILE && !endpoint ? undefined : "us-east-1");
  const agentOptions = { keepAlive: true, maxSockets: MOST_CONNECTIONS };
  const proxy = getProxyForUrl(endpoint ?? `https://${address.bucket}.s3.${region ?? "us-east-1"}.amazonaws.com`);
  const agent = proxy ? new HttpsProxyAgent(proxy, agentOptions) : agentOptions;
  // Several S3-compatible stores refuse the checksums that the SDK adds by default.
  const checksums = endpoint ? "WHEN_REQUIRED" : undefined;
  // The SDK is pinned to a release that supports Node 20, so its warning about later ones is noise.
  env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  return new S3Client({
    endpoint,
    region,
    followRegionRedirects: !endpoint,
    forcePathStyle: address.pathStyle ?? endpoint !== undefined,
    requestChecksumCalculation: checksums,
    responseChecksumValidation: checksums,
    credentials: address.credentials && {
      accessKeyId: address.credentials.accessKeyId,
      secretAccessKey: address.credentials.secretAccessKey.reveal(),
    },
    requestHandler: { connectionTimeout: 5000, socketTimeout: 30_000, httpAgent: agent, httpsAgent: agent },
  });
}
