// The page's side of Site.evaluate. The socket only receives, and the result is sent by GET, so neither is a write.
{
  const query = new URLSearchParams({ path: location.pathname, top: window === top });
  new WebSocket(`ws://${location.host}/_probe/listen?${query}`).onmessage = ({ data }) => {
    const { id, script } = JSON.parse(data);
    let result;
    try {
      // biome-ignore lint/security/noGlobalEval: a test's script must run in the page's global scope
      result = JSON.stringify({ value: globalThis.eval(script) });
    } catch (error) {
      result = JSON.stringify({ error: String(error) });
    }
    new Image().src = `/_probe/answer?${new URLSearchParams({ id, result })}`;
  };
}
