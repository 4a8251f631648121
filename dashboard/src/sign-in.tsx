// The page that asks for a token.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { storeToken } from "./api/token";

export function SignIn({ wasRefused }: { wasRefused: boolean }): JSX.Element {
  const [token, setToken] = useState("");
  const submit = (event: Event): void => {
    event.preventDefault();
    storeToken(token.trim());
  };
  return (
    <form class="card sign-in" onSubmit={submit}>
      <img src="icon.svg" alt="" />
      <h1>This server needs a token</h1>
      {wasRefused && <p role="alert">That token was not accepted.</p>}
      <label class="field">
        Token
        <input type="password" required pattern="\s*[!-~]+\s*" onInput={(e) => setToken(e.currentTarget.value)} />
      </label>
      <button type="submit" class="primary">
        Sign in
      </button>
      <small>This browser keeps it, for all its tabs, until you sign out.</small>
    </form>
  );
}
