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

/** An error's objects are left out, since clients keep their options and their requests there. */
export function safeFieldsOf(error: Error): object {
  const scalars = Object.entries(error).filter(([, field]) => Object(field) !== field);
  return { name: error.name, message: error.message, ...Object.fromEntries(scalars) };
}
