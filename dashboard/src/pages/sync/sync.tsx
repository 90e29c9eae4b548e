import { useMe } from "../../api/me";
import { titles } from "../../language/common";
import { Page } from "../../ui/layout";
import { Endpoints } from "./endpoints";
import { Rejects } from "./rejects";

/** How each endpoint fared, and the records that were not loaded. An app that loads only files has no endpoints. */
export function Sync() {
  const hasEndpoints = useMe().kit("sync") !== undefined;
  return (
    <Page title={titles.sync}>
      {hasEndpoints && <Endpoints />}
      <Rejects />
    </Page>
  );
}
