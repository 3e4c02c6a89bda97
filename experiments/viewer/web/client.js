// Requests to the server behind `hanalab play`.

export const CONFLICT = 409;

/** The server's response: to a POST if there is a `body`. An error has a `status` if it answered. */
async function send(path, body) {
  const post = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(path, post).catch(() => {
    throw new Error("The table does not answer. Is hanalab play still running?");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  const message = error ?? "The table failed: see its terminal.";
  throw Object.assign(new Error(message), { status: response.status });
}

export const request = async (path, body) => (await send(path, body)).json();

/** The values of a response in JSON Lines, in lists, as they arrive. */
export async function* stream(path) {
  const reader = (await send(path)).body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    yield lines.map((line) => JSON.parse(line));
  }
}
