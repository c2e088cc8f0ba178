// Recognizes the parts of a library's reply that hold credentials, so that no result keeps them.

/**
 * Whether this is a socket, a client or another emitter, which may lead to passwords and to the
 * requests of other jobs. An HTTP reply is an emitter too, but is wanted.
 */
export function isConnection(value: { on?: unknown; emit?: unknown }): boolean {
  return (
    typeof value.on === 'function' && typeof value.emit === 'function' && !('statusCode' in value)
  );
}

/**
 * HTTP clients keep the request in their replies and their errors. It is told from a user's own
 * data by its hooks, as in axios, or else by the reply that a `toJSON` has put it in.
 */
export function isSentRequest(name: string, member: unknown, fromToJson?: object): boolean {
  if (name !== 'config' && name !== 'req' && name !== 'request') return false;
  const request = Object(member);
  if (!('headers' in request && 'method' in request)) return false;
  const { status, statusCode = status, header, headers = header } = Object(fromToJson);
  return (
    (typeof statusCode === 'number' && headers !== undefined) ||
    'transformRequest' in request ||
    Object.values(request).some((option) => typeof option === 'function')
  );
}

/** An error's other texts and its objects may quote a URL, a command or a client's options. */
export function safeFieldsOf(error: Error & { code?: unknown }): object {
  const { name, code } = error;
  const fields = Object.entries(error).filter(([, it]) => /^(number|boolean)$/.test(typeof it));
  return { name, ...(typeof code === 'string' && { code }), ...Object.fromEntries(fields) };
}
