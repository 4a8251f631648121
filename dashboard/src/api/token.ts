// The user's token, which all tabs of this browser share.
import { useEffect, useState } from "preact/hooks";

const KEY = "token";

export const storedToken = (): string => localStorage.getItem(KEY) ?? "";

/** Signs every tab in, or with an empty token out. */
export function storeToken(token: string): void {
  if (token) localStorage.setItem(KEY, token);
  else localStorage.removeItem(KEY);
  // The browser tells only the other tabs.
  dispatchEvent(new StorageEvent("storage"));
}

export function useToken(): string {
  const [token, setToken] = useState(storedToken);
  useEffect(() => {
    const changed = (): void => setToken(storedToken());
    addEventListener("storage", changed);
    return () => removeEventListener("storage", changed);
  }, []);
  return token;
}
