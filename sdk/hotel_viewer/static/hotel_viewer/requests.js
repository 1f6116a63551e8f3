// Requests to the server. Whatever goes wrong, the error's message is a sentence for the user.

const NO_ANSWER = "The server is not responding. Check your connection, and try again.";

/** Return the response's JSON, or null if it is not ready yet (202). The error for a refusal has its `status`. */
export async function fetchJson(url, { headers, ...options } = {}) {
  const response = await fetch(url, { ...options, headers: { Accept: "application/json", ...headers } }).catch(() => null);
  if (!response) throw new Error(NO_ANSWER);
  if (response.status === 202) return null;
  const body = await response.json().catch(() => null);
  if (!response.ok) {
    const { status } = response;
    throw Object.assign(new Error(body?.detail ?? `The server answered ${status}.`), { status });
  }
  if (!body) throw new Error(NO_ANSWER); // The connection broke midway, or a Wi-Fi log-in page answered.
  return body;
}
