import type { JSX } from "preact";
import { agreeToFetch, awaitingConsent, close } from "./session.ts";

export function Consent(): JSX.Element {
  const hosts = [...new Set(awaitingConsent.value.map(({ host }) => host))].join(" and ");
  return (
    <div class="sheet">
      <h1>Fetch from {hosts}?</h1>
      {awaitingConsent.value.map(({ url }) => (
        <code key={url} class="callout">
          {url}
        </code>
      ))}
      <p class="muted">This link opens a file on another site, which will see your IP address. No cookies are sent.</p>
      <div class="actions">
        <button type="button" class="primary" onClick={agreeToFetch}>
          Fetch and open
        </button>
        <button type="button" onClick={() => close()}>
          Cancel
        </button>
      </div>
    </div>
  );
}
