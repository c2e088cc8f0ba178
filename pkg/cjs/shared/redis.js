'use strict';

var boundary = require('./boundary.js');
var store = require('./store.js');
var basics = require('./basics.js');
var node_events = require('node:events');
var promises = require('node:timers/promises');
var crypto = require('node:crypto');

// What differs between ioredis and node-redis. Neither is imported: a client is recognized by its
// methods.
function driverOf(client) {
    if (typeof client === 'object' && client !== null) {
        if ('callBuffer' in client && 'status' in client)
            return ioredisDriver(client);
        if ('withCommandOptions' in client)
            return nodeRedisDriver(client);
    }
    throw new TypeError('redisStore takes a client or a cluster of ioredis, or of node-redis 5 or later: not a URL, options or a promise.');
}
function ioredisDriver(client) {
    const evaluate = (on, { by, script, keys, args }) => on[by === 'sha' ? 'evalshaBuffer' : 'evalBuffer'](script, keys.length, ...keys, ...args);
    return {
        evaluate: (call) => evaluate(client, call),
        canWait: true,
        async evaluateAndWait(calls, replicas, waitMs) {
            const pipeline = calls.reduce((on, call) => evaluate(on, call), client.pipeline());
            const answers = await pipeline.wait(replicas, waitMs).exec();
            return answers.map(([error, reply]) => {
                if (error)
                    throw error;
                return reply;
            });
        },
        links: () => (client.nodes?.('master') ?? [client]).map((node) => ({
            ping: () => node.ping(),
            reconnect: () => node.stream?.destroy(),
        })),
        onConnectionError(listener) {
            client.on(node_events.errorMonitor, listener);
            client.on('node error', listener);
        },
    };
}
/** node-redis identifies a reply type by its RESP prefix, which is `$` for a string. */
const STRINGS_AS_BUFFERS = { ['$'.charCodeAt(0)]: Buffer };
/** One may be silent, and one the new owner, which has no reason to answer MOVED. */
const NODES_TO_ASK = 3;
function nodeRedisDriver(client) {
    // The store has its own deadline. The client's timeout would cost a timer and a signal for each
    // call.
    const binary = client.withCommandOptions({ typeMapping: STRINGS_AS_BUFFERS, timeout: undefined });
    const links = () => (client.masters?.flatMap((master) => master.client ?? []) ?? [client]).map(nodeRedisLink);
    // Create the links now, because a link tracks its client's state from events.
    links();
    const evaluate = (on, { by, script, keys, args }) => on[by === 'sha' ? 'evalSha' : 'eval'](script, { keys, arguments: args });
    return {
        evaluate: (call) => evaluate(binary, call),
        // A pool spreads commands over its connections, and a Sentinel client resends each by itself.
        canWait: !('totalClients' in client || 'getSentinelNode' in client),
        // Outside a pipeline, a cluster client would send WAIT to every primary.
        evaluateAndWait: (calls, replicas, waitMs) => calls
            .reduce((on, call) => evaluate(on, call), binary.multi())
            .wait(replicas, waitMs)
            .execAsPipeline(),
        links,
        // The client reads the cluster's slots again only when a node answers MOVED. A silent node never
        // does, and nor does a former primary to a script under `useReplicas`. So a write that changes
        // nothing goes to a few nodes in turn, as a command without a key does.
        findOwnerOf(absentKey) {
            if (!client.masters)
                return;
            for (let asked = 0; asked < NODES_TO_ASK; asked++) {
                binary.sendCommand(undefined, false, ['PERSIST', absentKey]).catch(() => { });
            }
        },
        onConnectionError(listener) {
            client.on(node_events.errorMonitor, listener);
            client.on('node-error', listener);
        },
    };
}
const nodeRedisLinks = new WeakMap();
/**
 * node-redis hides its socket, so to reconnect, the whole client is closed and reopened. That is
 * skipped while the client is waiting to reconnect by itself, or it would end up with two sockets.
 */
function nodeRedisLink(client) {
    const known = nodeRedisLinks.get(client);
    if (known)
        return known;
    let hasSocket = client.isReady === true;
    client.on('connect', () => {
        hasSocket = true;
    });
    client.on(node_events.errorMonitor, () => {
        hasSocket = client.isReady === true;
    });
    async function reopen() {
        hasSocket = false;
        await client.destroy();
        // Let any handshake that was in progress notice that the client is closed.
        await promises.setImmediate();
        // The client reports a failure to connect as an `error` event too.
        client.connect().catch(() => { });
    }
    const link = {
        ping: () => client.withCommandOptions({ timeout: undefined }).ping(),
        reconnect: () => client.isOpen && hasSocket && reopen().catch(() => { }),
    };
    nodeRedisLinks.set(client, link);
    return link;
}

/**
 * Lua that reads layout 1. A MessagePack map starts with a byte above 127, and no later record
 * does.
 */
const READS_LAYOUT_1 = `
  local function isOfLayout1(record) return record:byte(1) > 127 end

  -- The function \`complete\` adds the fields that layout 1 kept outside the record.
  local function asText(record, complete)
    if not record or not isOfLayout1(record) then return record end
    local value = cmsgpack.unpack(record)
    if complete then complete(value) end
    return cjson.encode(value)
  end`;
const isOfLayout = (text) => text.startsWith('{');
const parseNested = (json) => JSON.parse(json ?? 'null') ?? undefined;
/** Lua's cjson encodes an empty list as `{}`. */
const itemsOf$1 = (list) => (Array.isArray(list) ? list : []);
function toJob$1(key, text) {
    const { contract, version, identifiers, contentHashes, subjects, letterId, ...job } = JSON.parse(text);
    const message = {
        contract: parseNested(contract),
        version: parseNested(version),
        contentHashes: itemsOf$1(contentHashes).map((hash) => Buffer.from(hash, 'base64url').toString('hex')),
        subjectHashes: itemsOf$1(subjects),
        identifiers: parseNested(identifiers) ?? {},
    };
    const defaults = { deferrals: 0, takeovers: 0, createdAt: job.openedAt };
    return { ...defaults, ...job, key, revision: 0, deadLetterId: letterId, message };
}
function toStep$1(name, text) {
    const { openCalls = {}, ...step } = JSON.parse(text);
    return { ...step, name, openCalls: Object.keys(openCalls) };
}
function toLetter$1(text) {
    const { cause, diagnosis, personal, subjects, addedSubjects, resend, ...letter } = JSON.parse(text);
    return {
        ...{ identifiers: {}, isUncertain: false, isCorrected: false, revision: 0 },
        ...letter,
        ...parseNested(diagnosis),
        ...parseNested(personal),
        version: parseNested(cause.version),
        type: parseNested(cause.type),
        resend: parseNested(resend),
        isOwnerless: itemsOf$1(subjects).length === 0 && letter.state !== 'erased',
        subjectHashes: [...new Set([...itemsOf$1(subjects), ...itemsOf$1(addedSubjects)])],
        trails: itemsOf$1(letter.trails),
    };
}
/**
 * The commands that remove what layout 1 kept about a letter, and the current layout does not keep.
 */
function leftOversOf({ id, jobKey }) {
    return [
        ['HDEL', `letter:${id}`, 'resend'],
        ['ZREM', 'letters:by-last-seen', id],
        ['ZREM', `letters:open-of-job:${jobKey}`, id],
    ];
}
function toEvent$1(text) {
    const { at, facts, messageId, resolution, ...rest } = JSON.parse(text);
    const details = {
        ...parseNested(facts),
        ...parseNested(resolution),
        messageId: parseNested(messageId),
    };
    return store.compact({ at: new Date(at), ...details, ...rest });
}

// The code that wraps each of the store's Lua scripts. Redis runs a script atomically.
/**
 * The version of the record format. A later release that cannot share a Redis with this one sets
 * the key `layout` higher, and this release's scripts then refuse to run.
 */
const LAYOUT = 2;
/**
 * The start of every script. `root` is the prefix of every key, and `given` is the call's JSON
 * argument. Binary values follow that in ARGV. A client may queue a command during an outage, so a
 * script that is past its deadline only returns the time.
 */
const OPENING = `
  local time = redis.call('TIME')
  local clock = time[1] * 1000 + math.floor(time[2] / 1000)
  local deadline = tonumber(ARGV[1])
  if clock >= deadline then return { clock } end
  local root, now, given = KEYS[1], clock, cjson.decode(ARGV[2])
  if tonumber(redis.call('GET', root .. 'layout') or 0) > ${LAYOUT} then
    return redis.error_reply('STORE_TOO_NEW layout')
  end

  -- Lets the script write even when Redis is full. Redis checks its memory only at a script's first
  -- write, and never for a deletion.
  local function goOnWhenFull() redis.call('DEL', KEYS[2]) end`;
/**
 * Builds a script. `body` returns a value to encode as JSON, and optionally a list of binary
 * values.
 */
function script(body) {
    const text = `${OPENING}${READS_LAYOUT_1}
    local function run() ${body}
    end
    local answer, bytes = run()
    return { clock, cjson.encode({ answer }), bytes }`;
    return { text, sha: crypto.createHash('sha1').update(text).digest('hex') };
}
/** Lua cannot tell an empty list from an empty object, and encodes both as `{}`. */
const itemsOf = (list) => Array.isArray(list) ? list : [];

// Checks whether this Redis could lose records. It uses INFO, because some providers forbid CONFIG.
/** INFO runs in a script, so that a cluster routes it to the node that holds the store. */
const SETTINGS = script(`
  local info = ''
  for _, section in ipairs({ 'server', 'memory', 'persistence', 'replication' }) do
    local text = redis.pcall('INFO', section)
    if type(text) == 'string' then info = info .. text end
  end
  local function find(name) return info:match('\\n' .. name .. ':([%w-]+)') end
  local replicas, heard = 0, 0
  for line in info:gmatch('state=online[^\\n]*') do
    -- A replica that is loading its snapshot can neither confirm a write nor be promoted.
    local isLoading = line:find('offset=0,', 1, true) and find('master_repl_offset') ~= '0'
    if not isLoading then
      replicas = replicas + 1
      -- The lag is in whole seconds. It may be -1, or missing.
      if tonumber(line:match('lag=(%d+)') or 0) < 3 then heard = heard + 1 end
    end
  end
  return {
    limit = find('maxmemory'), policy = find('maxmemory_policy'), appendOnly = find('aof_enabled'),
    replicas = replicas, heardReplicas = heard, role = find('role'),
    server = find('run_id'), formerPrimary = find('master_replid2'),
  }`);
function dangersIn({ limit, policy, appendOnly }) {
    if (policy === undefined || appendOnly === undefined) {
        return [
            "Redis's INFO is forbidden, or does not say whether it could lose records. Allow INFO.",
        ];
    }
    const dangers = [];
    // A `volatile-*` policy evicts only keys with a TTL, which no record has.
    if (policy.startsWith('allkeys') && limit !== '0') {
        dangers.push(`Redis may evict the store's records. Set maxmemory-policy to noeviction, not ${policy}.`);
    }
    if (appendOnly === '0') {
        dangers.push('Redis has no append-only file, so a crash loses recent records. Set appendonly to yes.');
    }
    return dangers;
}
function mayLoseData(settings) {
    const dangers = dangersIn(settings);
    if (dangers.length === 0)
        return undefined;
    const consequence = 'A job whose record is lost runs again, and a dead letter is gone.';
    const text = `${dangers.join(' ')} ${consequence} Where that is acceptable, pass acceptDataLoss: true.`;
    return new basics.StoreError(text, { code: 'MAY_LOSE_DATA' });
}

// Turns an error from Redis or its client into a StoreError that says what to do.
const REFUSED_LOGIN = 'Redis refused the user name or the password.';
const RESHARDING = "The store's hash slot is moving to another node.";
/** Explanations by the first word of Redis's error, which becomes the StoreError's code. */
const EXPLANATIONS = {
    OOM: 'Redis has reached maxmemory. Raise it, or prune the store.',
    READONLY: 'This Redis is a read-only replica. Connect to the primary.',
    LOADING: 'Redis is still loading its data.',
    WRONGPASS: REFUSED_LOGIN,
    NOAUTH: 'Redis needs a password, and the client has none.',
    NOPERM: "The Redis user lacks a permission. It needs +@read +@write +@scripting +info +time +wait +ping, on every key with the store's prefix.",
    MISCONF: 'Redis cannot write to its disk, and so takes no writes.',
    NOREPLICAS: 'Redis has fewer replicas than min-replicas-to-write.',
    BUSY: "Redis is held up by another client's script.",
    CLUSTERDOWN: 'The Redis cluster is down.',
    MOVED: 'Another node of the cluster holds the store. Unless its slot has just moved, it needs a cluster client.',
    TRYAGAIN: RESHARDING,
    ASK: RESHARDING,
    STORE_TOO_NEW: 'A later release of queue-contract has changed the records in this Redis. Upgrade the package.',
};
/**
 * Finds the code anywhere in a message, because a client or a script may have put words before it.
 */
const CODE = new RegExp(`\\b(${Object.keys(EXPLANATIONS).join('|')})\\b`);
const isRefusedLogin = ({ code }) => code === 'WRONGPASS' || code === 'NOAUTH';
/**
 * The StoreError has no `cause`, because ioredis attaches the command to its errors, and the
 * command may hold a payload or the password.
 */
function toStoreError(error) {
    if (error instanceof basics.StoreError)
        return error;
    const { message, code, lastNodeError, errors } = Object(error);
    // A cluster's error and an AggregateError say nothing useful, so use the error inside.
    if (lastNodeError ?? errors?.[0])
        return toStoreError(lastNodeError ?? errors[0]);
    // For an unknown command, Redis quotes the arguments, which may hold a payload. Cut them off.
    const [errorText] = String(message).split(', with args beginning with');
    const known = codeIn(errorText);
    if (!known)
        return new basics.StoreError(`Redis failed: ${errorText}`, { code });
    const detail = known === 'NOPERM' ? errorText : known;
    return new basics.StoreError(`${EXPLANATIONS[known]} (${detail})`, { code: known });
}
function codeIn(errorText) {
    if (errorText.includes('ACL failure'))
        return 'NOPERM';
    // The server became a replica between a script and its WAIT.
    if (errorText.includes('WAIT cannot be used with replica'))
        return 'READONLY';
    return CODE.exec(errorText)?.[0];
}

// Sends writes with a WAIT for the replicas. Redis serves a connection's WAITs one after another,
// and each blocks the connection, which the application may share. So few are in flight, and the
// writes that come meanwhile share the next one.
const MOST_WAITS_IN_FLIGHT = 2;
const LONGEST_WAIT_MS = 1000;
class ReplicatedWrites {
    #driver;
    #timeoutMs;
    #turns = new basics.Semaphore(MOST_WAITS_IN_FLIGHT);
    /** Only calls of one script go together, since an error such as NOSCRIPT fails them all. */
    #byScript = new Map();
    constructor(driver, timeoutMs) {
        this.#driver = driver;
        this.#timeoutMs = timeoutMs;
    }
    async send(call, replicas) {
        const writes = this.#byScript.get(call.script) ?? { calls: [], replicas };
        this.#byScript.set(call.script, writes);
        const at = writes.calls.push(call) - 1;
        writes.replicas = Math.max(writes.replicas, replicas);
        writes.replies ??= this.#turns.run(() => this.#sendTogether(writes));
        const replies = await writes.replies;
        return [replies[at], replies.at(-1)];
    }
    #sendTogether({ calls, replicas }) {
        this.#byScript.delete(calls[0].script);
        const waitMs = Math.ceil(Math.min(LONGEST_WAIT_MS, this.#timeoutMs / 2));
        const replies = this.#driver.evaluateAndWait(calls, replicas, waitMs);
        // A silent node must not keep its turn, since later writes may go to its successor.
        return basics.withDeadline(replies, this.#timeoutMs, () => new Error('Redis did not answer.'));
    }
}

// Decides how many replicas must confirm a write, so that a failover cannot lose it.
/**
 * A replica that leaves may have been promoted. Sentinel then takes the others away one by one, and
 * until it has, they confirm writes that the new primary will never have.
 */
const DOUBT_MS = 10_000;
class Replication {
    constructor() {
        /** Every replica that answers is waited for, since any of them may be the next primary. */
        this.awaited = 0;
        this.#replicas = 0;
    }
    /** The run id of the server, if its writes wait for replicas. */
    #server;
    #replicas;
    #doubt;
    update(settings) {
        const { replicas, heardReplicas } = settings;
        const server = replicatedServer(settings, this.#server);
        const now = performance.now();
        if (server !== this.#server)
            this.#doubt = undefined;
        else if (replicas < this.#replicas) {
            this.#doubt = { until: now + DOUBT_MS, replicas: this.#replicas };
        }
        [this.#server, this.#replicas] = [server, replicas];
        const isInDoubt = this.#doubt && now < this.#doubt.until && replicas < this.#doubt.replicas;
        this.awaited = server === undefined ? 0 : heardReplicas;
        const isUnsafe = server !== undefined && (heardReplicas === 0 || isInDoubt);
        this.danger = isUnsafe ? notReplicated() : undefined;
    }
}
/**
 * Returns the server's run id if its writes must wait for a replica. `before` is the last such id.
 * A server that has lost its replica goes on waiting, even after a restart. A promoted replica does
 * not, since a failover is meant to restore the service.
 */
function replicatedServer(settings, before) {
    const { server = '', role, replicas, formerPrimary = '' } = settings;
    // A replica must get the write and refuse it, which is what makes the store reconnect.
    if (role === 'slave')
        return undefined;
    const wasNotPromoted = /^0+$/.test(formerPrimary);
    const isSamePrimary = before !== undefined && (server === before || wasNotPromoted);
    return replicas > 0 || isSamePrimary ? server : undefined;
}
function notReplicated() {
    const text = 'A replica of Redis has not confirmed the write, so a failover could lose it.';
    const cure = 'Bring the replica back, or restart the workers if this Redis is to have none.';
    return new basics.StoreError(`${text} ${cure}`, { code: 'NOT_REPLICATED' });
}

// Runs scripts on the user's client. Each call has a deadline, and a script that reaches Redis
// after its deadline does nothing.
/**
 * How often a write checks the server's settings and replicas, and the shortest time between two
 * reconnections away from a former primary.
 */
const RECHECK_MS = 1000;
/** What is known of a client's connection. All stores on that client share it. */
class ConnectionMonitor {
    #isPinging;
    #replacedAt;
    constructor(driver) {
        /** For each call that awaits its answer, a function that fails it with `connectionError`. */
        this.waiting = new boundary.Waiters();
        /**
         * Set when a call finds a read-only replica. The next call reconnects. If the failed call did so,
         * it could reopen a client that its owner is about to close.
         */
        this.isOnReplica = false;
        this.#isPinging = false;
        this.#replacedAt = Number.NEGATIVE_INFINITY;
        this.driver = driver;
        driver.onConnectionError((error) => {
            this.connectionError = toStoreError(error);
            // With a wrong password, the client keeps trying to connect and leaves its commands waiting.
            if (isRefusedLogin(this.connectionError))
                this.waiting.callAll();
        });
    }
    /** After a failover behind one address, only a new connection reaches the new primary. */
    async leaveReplica(absentKey) {
        this.isOnReplica = false;
        if (performance.now() < this.#replacedAt + RECHECK_MS)
            return;
        this.#replacedAt = performance.now();
        await Promise.all(this.driver.links().map((link) => link.reconnect()));
        this.driver.findOwnerOf?.(absentKey);
    }
    /** Neither client notices a connection that has gone silent, until TCP does many minutes later. */
    async replaceSilentLinks(timeoutMs, absentKey) {
        if (this.#isPinging)
            return;
        this.#isPinging = true;
        this.driver.findOwnerOf?.(absentKey);
        const pings = this.driver
            .links()
            .map((link) => basics.withDeadline(link.ping(), timeoutMs, link.reconnect));
        await Promise.allSettled(pings);
        this.#isPinging = false;
    }
}
const monitors = new WeakMap();
class RedisConnection {
    #monitor;
    #timeoutMs;
    #keys;
    #waitsForReplica;
    #checksSettings;
    /** Set until the settings have been found safe for the first time. */
    #mustCheckSettings;
    #checkedAt = Number.NEGATIVE_INFINITY;
    #checking;
    #replication = new Replication();
    #replicatedWrites;
    /** Why no write is safe at present: a setting has changed, or a replica is missing. */
    #danger;
    /**
     * The server's clock minus this process's, as of the last reply. Latency makes it too small, so a
     * deadline on the server is never later than ours.
     */
    #clockOffset = Number.NEGATIVE_INFINITY;
    constructor(client, { root, timeoutMs, ...durability }) {
        this.#checksSettings = this.#mustCheckSettings = durability.checksSettings;
        this.#waitsForReplica = durability.waitsForReplica;
        this.#monitor = monitors.get(client) ?? new ConnectionMonitor(driverOf(client));
        monitors.set(client, this.#monitor);
        if (this.#waitsForReplica && !this.#monitor.driver.canWait) {
            throw new TypeError("The store cannot wait for a replica through node-redis's pool or its Sentinel client. Use createClient, or ioredis for Sentinel.");
        }
        this.#timeoutMs = timeoutMs;
        this.#replicatedWrites = new ReplicatedWrites(this.#monitor.driver, timeoutMs);
        // Every script declares these two keys, which never exist. While a slot is migrating, a cluster
        // refuses a script that declares two missing keys. Otherwise the script would run, and see only
        // the records that are on one of the two nodes.
        this.#keys = [root, `${root}absent`];
    }
    async run(script, given) {
        return (await this.runForBytes(script, given)).answer;
    }
    async runForBytes(script, given) {
        if (this.#mustCheckSettings)
            await this.#check();
        return this.#call(script, [JSON.stringify(given)], 0);
    }
    /**
     * Runs a script that writes. If Redis has replicas, it resolves only once they have the
     * write.
     */
    async write(script, given, bytes = []) {
        const isCheckDue = this.#waitsForReplica && performance.now() > this.#checkedAt + RECHECK_MS;
        if (isCheckDue || this.#mustCheckSettings || this.#danger)
            await this.#check();
        // An unsafe write fails, but is still sent, since it may record an effect that has happened. It
        // goes without WAIT, which would only hold up the application's other commands.
        const danger = this.#danger;
        const replicas = danger ? 0 : this.#replication.awaited;
        const { answer } = await this.#call(script, [JSON.stringify(given), ...bytes], replicas);
        if (danger)
            throw danger;
        return answer;
    }
    #check() {
        this.#checking ??= this.#call(SETTINGS, ['{}'], 0)
            .then(({ answer: settings }) => {
            const lossy = this.#checksSettings ? mayLoseData(settings) : undefined;
            if (lossy && this.#mustCheckSettings)
                throw lossy;
            this.#mustCheckSettings = false;
            this.#checkedAt = performance.now();
            this.#replication.update(settings);
            this.#danger = lossy ?? this.#replication.danger;
        })
            .finally(() => {
            this.#checking = undefined;
        });
        return this.#checking;
    }
    async #call(script, args, replicas) {
        const [, json, bytes = []] = await this.#withinDeadline(script, args, replicas);
        return { answer: JSON.parse(String(json))[0], bytes };
    }
    #withinDeadline(script, args, replicas) {
        const monitor = this.#monitor;
        return new Promise((resolve, reject) => {
            const fail = (error) => {
                end();
                const failure = toStoreError(error);
                if (failure.code === 'READONLY')
                    monitor.isOnReplica = true;
                // Check for replicas again, because the next write may go to another server.
                this.#checkedAt = Number.NEGATIVE_INFINITY;
                reject(failure);
            };
            const end = () => {
                deadline.cancel();
                stopWaiting();
            };
            const deadline = new basics.Deadline(this.#timeoutMs, () => {
                fail(this.#missedDeadline());
                void monitor.replaceSilentLinks(this.#timeoutMs, this.#keys[1]);
            });
            const stopWaiting = monitor.waiting.add(() => fail(monitor.connectionError));
            this.#send(script, args, deadline, replicas).then((reply) => {
                end();
                resolve(reply);
            }, fail);
        });
    }
    /**
     * Sends a script with its deadline, converted to the server's clock. That clock is unknown at the
     * first call, and a failover may change it. The script then finds its deadline passed and replies
     * with only the server's time, and the call is sent again.
     */
    async #send(script, args, deadline, replicas) {
        const { driver, isOnReplica } = this.#monitor;
        if (isOnReplica)
            await this.#monitor.leaveReplica(this.#keys[1]);
        let by = 'sha';
        while (deadline.leftMs > 0) {
            const onServer = performance.now() + deadline.leftMs + this.#clockOffset;
            const all = [String(Math.max(0, Math.floor(onServer))), ...args];
            try {
                const call = { by, script: script[by], keys: this.#keys, args: all };
                const answers = replicas > 0
                    ? await this.#replicatedWrites.send(call, replicas)
                    : [await driver.evaluate(call)];
                const [reply, confirmed = 0] = answers;
                this.#clockOffset = Number(reply[0]) - performance.now();
                this.#monitor.connectionError = undefined;
                if (Number(confirmed) < replicas)
                    throw notReplicated();
                if (reply.length > 1)
                    return reply;
            }
            catch (error) {
                // Redis forgets its scripts at a restart or a failover.
                if (by === 'text' || !/^NOSCRIPT/.test(Object(error).message))
                    throw error;
                by = 'text';
            }
        }
        throw this.#missedDeadline();
    }
    #missedDeadline() {
        const { message = '', code = 'ETIMEDOUT' } = this.#monitor.connectionError ?? {};
        const text = `Redis did not answer within ${this.#timeoutMs} ms. ${message}`;
        return new basics.StoreError(text.trim(), { code });
    }
}

const asRecord = (revision, value) => `\n${revision}\n${JSON.stringify(value)}`;
function parseRecord(text) {
    const [at, revision, json] = text.split('\n');
    return { revision: Number(revision), at: Number(at), value: JSON.parse(json) };
}
// Jobs and events are written for every delivery, so their JSON is built by hand. `JSON.stringify`
// takes several times as long.
const json = (value) => (value === undefined ? 'null' : JSON.stringify(value));
const quoted = (text) => (text === undefined ? 'null' : `"${text}"`);
const quotedList = (list) => list.length === 0 ? '[]' : `["${list.length === 1 ? list[0] : list.join('","')}"]`;
const timeText = (time) => (typeof time === 'number' ? time : `[${time.afterMs}]`);
const TEXT = Symbol('text');
/** The text is cached on the message object, which most changes to a job leave as it is. */
function messageText(message) {
    if (message[TEXT]?.of === message)
        return message[TEXT].text;
    const { contract, type, version = null, contentHashes, subjectHashes, identifiers } = message;
    const hashes = `${quotedList(contentHashes)},${quotedList(subjectHashes)}`;
    const origin = message.origin === undefined ? '' : `,"${message.origin}"`;
    const text = `[${json(contract)},${json(type)},${version},${hashes},${json(identifiers)}${origin}]`;
    message[TEXT] = { of: message, text };
    return text;
}
/** Jobs are most of what Redis holds, so a job is stored as an array, without member names. */
function jobText(job) {
    const counts = `${job.attempts},${job.deferrals},${job.takeovers}`;
    const times = `[${timeText(job.createdAt)},${timeText(job.openedAt)},${timeText(job.updatedAt)},${timeText(job.dueAt)}]`;
    const start = `${json(job.consumer)},"${job.state}",${quoted(job.token)},${counts},${times}`;
    const end = `${json(job.reason)},${quoted(job.deadLetterId)},${json(job.result)}`;
    return `\n${job.revision}\n[${start},${messageText(job.message)},${end}]`;
}
function toJob(key, text) {
    if (isOfLayout(text))
        return toJob$1(key, text);
    const { revision, at, value } = parseRecord(text);
    const [consumer, state, token, attempts, deferrals, takeovers, times, message] = value;
    const [contract, type, version, contentHashes, subjectHashes, identifiers, origin] = message;
    const timeAt = (place) => Array.isArray(times[place]) ? at + times[place][0] : times[place];
    return {
        key,
        revision,
        consumer,
        state,
        token: token ?? undefined,
        attempts,
        deferrals,
        takeovers,
        createdAt: timeAt(0),
        openedAt: timeAt(1),
        updatedAt: timeAt(2),
        dueAt: timeAt(3),
        reason: value[8] ?? undefined,
        deadLetterId: value[9] ?? undefined,
        result: value[10] ?? undefined,
        message: {
            contract: contract ?? undefined,
            type: type ?? undefined,
            version: version ?? undefined,
            contentHashes,
            origin,
            subjectHashes,
            identifiers,
        },
    };
}
const stepText = ({ name, ...step }) => asRecord(0, step);
function toStep(name, text) {
    if (isOfLayout(text))
        return toStep$1(name, text);
    const { at, value } = parseRecord(text);
    return store.stepAt({ ...value, name }, at);
}
/** `createdAt` comes first, so that the search by time can find it without parsing the JSON. */
function letterText({ revision, createdAt, ...rest }) {
    return asRecord(revision, { createdAt, ...rest });
}
function toLetter(text) {
    if (isOfLayout(text))
        return toLetter$1(text);
    const { revision, at, value } = parseRecord(text);
    return store.letterAt({ ...value, revision }, at);
}
/**
 * An event's second line is its dead letter's id rather than a revision. The personal data is on a
 * last line of its own, which erasure cuts off.
 */
function eventText(trailEvent) {
    const { event, attempt, reason, delayMs, error, paths, version, bytes, actor } = trailEvent;
    const { messageId, step, resolvedAs } = trailEvent;
    const hasDetails = (reason ?? delayMs ?? error ?? paths ?? actor) !== undefined;
    const details = hasDetails ? `,${JSON.stringify({ reason, delayMs, error, paths, actor })}` : '';
    const facts = `["${event}",${attempt ?? null},${version ?? null},${bytes ?? null}${details}]`;
    const personal = (messageId ?? step) === undefined ? '' : JSON.stringify({ messageId, step, resolvedAs });
    return `\n${trailEvent.deadLetterId ?? ''}\n${facts}\n${personal}`;
}
function toEvent(text) {
    if (isOfLayout(text))
        return toEvent$1(text);
    const [at, letterId, facts, personal] = text.split('\n');
    const [event, attempt, version, bytes, details] = JSON.parse(facts, (_, value) => value ?? undefined);
    const members = { event, attempt, version, bytes, ...details, ...JSON.parse(personal || '{}') };
    return store.compact({ at: new Date(Number(at)), ...members, deadLetterId: letterId || undefined });
}

const READ$1 = script(`
  local function addLetter(letters, id)
    local key = root .. 'letter:' .. id
    letters[#letters + 1] = asText(redis.call('HGET', key, 'record'), function(letter)
      letter.resend = redis.call('HGET', key, 'resend') or nil
    end) or nil
  end

  -- Time filters search by id, so a letter must never be older than the previous one, even if the
  -- clock goes back.
  local function newLetter()
    goOnWhenFull()
    local createdAt = math.max(now, redis.call('GET', root .. 'letters:last-time') or 0)
    redis.call('SET', root .. 'letters:last-time', createdAt)
    return { id = tostring(redis.call('INCR', root .. 'letters:last-id')), createdAt = createdAt }
  end

  local all = { now = now, found = {} }
  for n, wanted in ipairs(given) do
    local found = { letters = {} }
    found.job = wanted.key and asText(redis.call('GET', root .. 'job:' .. wanted.key), function(job)
      job.createdAt = tonumber(redis.call('ZSCORE', root .. 'jobs:by-age', wanted.key))
    end) or nil
    if wanted.key and wanted.steps then
      found.steps = redis.call('HGETALL', root .. 'steps:' .. wanted.key)
      for i = 2, #found.steps, 2 do found.steps[i] = asText(found.steps[i]) end
    end
    if wanted.letterId then addLetter(found.letters, wanted.letterId) end
    for _, hash in ipairs(wanted.lettersAt and wanted.lettersAt.hashes or {}) do
      for _, id in ipairs(redis.call('HVALS', root .. 'letters:hashed:' .. hash)) do addLetter(found.letters, id) end
    end
    for _, hash in ipairs(wanted.tombstones or {}) do
      local at = tonumber(redis.call('ZSCORE', root .. 'tombstones', hash))
      found.erasedAt = at and math.max(at, found.erasedAt or 0) or found.erasedAt
    end
    found.newLetter = wanted.newLetter and newLetter() or nil
    if wanted.startedAt and found.job and all.startedAt == nil then
      -- Redis counts its uptime in whole seconds, so this is the latest time at which it may have
      -- started.
      local info = redis.pcall('INFO', 'server')
      local seconds = type(info) == 'string' and info:match('uptime_in_seconds:(%d+)')
      all.startedAt = seconds and (time[1] - seconds + 1) * 1000 or false
    end
    all.found[n] = found
  end
  return all`);
async function read(redis, wanted) {
    const { now, startedAt, found } = await redis.run(READ$1, wanted);
    return wanted.map(({ key, letterId, lettersAt }, n) => {
        const { job, steps, letters, erasedAt, newLetter } = found[n];
        return {
            now,
            startedAt: startedAt || undefined,
            job: job === undefined ? undefined : toJob(key, job),
            steps: steps && pairsOf(steps).map(([name, text]) => toStep(name, text)),
            letters: itemsOf(letters)
                .map(toLetter)
                .filter(({ id, consumer }) => id === letterId || lettersAt?.consumers.includes(consumer)),
            erasedAt,
            newLetter,
        };
    });
}
/**
 * Pairs up a flat reply: a hash's fields with their values, or a sorted set's members with their
 * scores.
 */
function pairsOf(list) {
    return itemsOf(list).flatMap((item, at) => at % 2 ? [] : [[item, list[at + 1]]]);
}
const CALL = script(`
  local replies = {}
  for n, call in ipairs(given) do
    replies[n] = redis.call(call[1], root .. call[2], unpack(call, 3))
    for i, event in ipairs(call[1] == 'LRANGE' and replies[n] or {}) do replies[n][i] = asText(event) end
  end
  return replies`);
/** Redis serves no other client while a script runs, so a script is given at most this many items. */
const MOST_AT_ONCE = 200;
async function inTurns(items, work, size = MOST_AT_ONCE) {
    const results = [];
    for (let from = 0; from < items.length; from += size) {
        results.push(...(await work(items.slice(from, from + size))));
    }
    return results;
}
/** Runs commands that only read, and returns their replies by position. */
function call(redis, calls, size) {
    const run = async (some) => {
        const replies = await redis.run(CALL, some.map((one) => one.map(String)));
        return replies.map((reply) => (typeof reply === 'object' ? itemsOf(reply) : reply));
    };
    return inTurns(calls, run, size);
}

const AT_ONCE = 50;
const PAYLOADS = `
  local function readPayload(hash)
    local found = redis.call('HMGET', root .. 'payload:' .. hash, 'expiresAt', 'subject', 'contentHash')
    if not found[1] then return nil end
    return { expiresAt = tonumber(found[1]), subject = found[2] or nil, contentHash = found[3] or nil }
  end`;
const PUT$1 = script(`${PAYLOADS}
  local known = readPayload(given.hash)
  if known and known.expiresAt > now then return known end
  local expiresAt = now + given.ttlMs
  redis.call('HSET', root .. 'payload:' .. given.hash, 'expiresAt', expiresAt,
    'subject', given.subject, 'contentHash', given.contentHash, 'data', ARGV[3])
  if known and known.subject then
    redis.call('SREM', root .. 'payloads:of:' .. known.subject, given.hash)
  end
  redis.call('SADD', root .. 'payloads:of:' .. given.subject, given.hash)
  redis.call('ZADD', root .. 'payloads:by-expiry', expiresAt, given.hash)
  return readPayload(given.hash)`);
const GET = script(`${PAYLOADS}
  local payload = readPayload(given)
  if not payload then return nil end
  payload.hasExpired = payload.expiresAt <= now
  return payload, { redis.call('HGET', root .. 'payload:' .. given, 'data') or nil }`);
const ERASE = script(`
  goOnWhenFull()
  local hashes = redis.call('SRANDMEMBER', root .. 'payloads:of:' .. given, ${AT_ONCE})
  for _, hash in ipairs(hashes) do
    redis.call('HDEL', root .. 'payload:' .. hash, 'subject', 'contentHash', 'data')
    redis.call('SREM', root .. 'payloads:of:' .. given, hash)
  end
  return #hashes`);
const REMOVE_EXPIRED = script(`${PAYLOADS}
  goOnWhenFull()
  local hashes = redis.call('ZRANGEBYSCORE', root .. 'payloads:by-expiry', '-inf', now, 'LIMIT', 0, ${AT_ONCE})
  for _, hash in ipairs(hashes) do
    local subject = (readPayload(hash) or {}).subject
    if subject then redis.call('SREM', root .. 'payloads:of:' .. subject, hash) end
    redis.call('UNLINK', root .. 'payload:' .. hash)
    redis.call('ZREM', root .. 'payloads:by-expiry', hash)
  end
  return #hashes`);
async function removeExpiredPayloads(redis) {
    let total = 0;
    for (let count = AT_ONCE; count === AT_ONCE; total += count)
        count = await redis.run(REMOVE_EXPIRED, {});
    return total;
}
function hashesOf(payload) {
    if (payload.subject === undefined)
        return undefined;
    return { subjectHash: payload.subject, contentHash: payload.contentHash };
}
function payloadRecords(redis) {
    return {
        async put(hash, content, ttlMs) {
            const { subjectHash: subject, contentHash } = content;
            const payload = await redis.write(PUT$1, { hash, subject, contentHash, ttlMs }, [
                content.data,
            ]);
            return { content: hashesOf(payload), expiresAt: new Date(payload.expiresAt) };
        },
        async get(keyHash) {
            const { answer, bytes } = await redis.runForBytes(GET, keyHash);
            if (!answer)
                return undefined;
            const hashes = hashesOf(answer);
            return { content: hashes && { ...hashes, data: bytes[0] }, hasExpired: answer.hasExpired };
        },
        async erase(subject, isDryRun) {
            const [count] = await call(redis, [['SCARD', `payloads:of:${subject}`]]);
            while (!isDryRun && (await redis.write(ERASE, subject)) === AT_ONCE)
                ;
            return count;
        },
    };
}

// The indexes of dead letters. Each index is a sorted set of letter ids.
/**
 * A letter's classes are its state, and also `uncertain` if it is open and has an uncertain step.
 * Each class has its own indexes by cause.
 */
function classesOf(letter) {
    if (!letter)
        return [];
    return letter.state === 'open' && letter.isUncertain ? ['open', 'uncertain'] : [letter.state];
}
/**
 * The keys for one cause in one class. `list` holds the names of all the class's causes, and
 * `index` holds the ids of this cause's letters.
 */
function causeIn(letterClass, name) {
    const index = `letters:cause:${letterClass}:${crypto.createHash('sha1').update(name).digest('hex')}`;
    return { list: `letters:causes:${letterClass}`, name, index };
}
function causesOf(letter) {
    const cause = letter && store.causeOf(letter);
    // Leave out an absent router, so that the name matches the one in layout 1, which had no router.
    const members = store.CAUSE_MEMBERS.filter((member) => member !== 'router' || cause?.router);
    const name = JSON.stringify(members.map((member) => cause?.[member]));
    return classesOf(letter).map((letterClass) => causeIn(letterClass, name));
}
function causeNamed(name) {
    const members = JSON.parse(name);
    return Object.fromEntries(store.CAUSE_MEMBERS.map((member, at) => [member, members[at] ?? null]));
}
function indexesOf(letter) {
    if (!letter)
        return [];
    const names = ['any', ...classesOf(letter), ...letter.subjectHashes.map((hash) => `of:${hash}`)];
    if (letter.isOwnerless)
        names.push('ownerless');
    if (letter.state === 'open')
        names.push(`open-of-consumer:${letter.consumer}`);
    if (letter.jobKey)
        names.push(`of-job:${letter.jobKey}`);
    return [...names.map((name) => `letters:${name}`), ...causesOf(letter).map(({ index }) => index)];
}
/**
 * The key of a cause's second index: its open letters that were delivered more than once, scored by
 * their latest delivery.
 */
const repeatsIn = (index) => `${index}:repeats`;
function repeatIndexesOf(letter) {
    const isRepeated = letter?.state === 'open' && letter.deliveries > 1;
    return isRepeated ? causesOf(letter).map(({ index }) => repeatsIn(index)) : [];
}

// The script that writes a batch of changes, each given as an `Order` (see write.ts). It checks
// each change's revisions, and maintains the jobs' indexes and counts. Those updates are collected,
// and written once for each kind of change.
/**
 * The most events in a trail. Erasure rewrites a trail in one script, so its length must be
 * limited. Events are dropped from the middle, which keeps the first and the latest.
 */
const MOST_EVENTS = 1000;
const CHECKS = `
  local function revisionOf(record)
    if not record or record == '' then return '' end
    return record:match('^%d+\\n(%d+)') or '0'
  end

  -- If any of these hashes has a letter or a tombstone, every change with unlessErased is refused.
  -- Matches are rare, so the changes are not checked one by one.
  local function mayBeErased()
    local places = {}
    for hash in given.hashes:gmatch('%x+') do places[#places + 1] = root .. 'letters:hashed:' .. hash end
    if #places > 0 and redis.call('EXISTS', unpack(places)) > 0 then return true end
    if given.tombstones == '' or redis.call('EXISTS', root .. 'tombstones') == 0 then return false end
    for hash in given.tombstones:gmatch('%x+') do
      if redis.call('ZSCORE', root .. 'tombstones', hash) then return true end
    end
  end

  local function isCurrent(letter)
    local holder = letter.was == '' and redis.call('HGET', root .. letter.address, letter.field)
    return revisionOf(redis.call('HGET', root .. 'letter:' .. letter.id, 'record')) == letter.was
      and not (holder and redis.call('EXISTS', root .. 'letter:' .. holder) == 1)
  end`;
/** Lua that updates the indexes and counts for all the written jobs of one kind. */
const INDEXES = `
  local function count(key, field, by)
    if redis.call('HINCRBY', root .. key, field, by) == 0 then redis.call('HDEL', root .. key, field) end
  end

  local function addAll(index, score, keys)
    local pairs = {}
    for i, key in ipairs(keys) do pairs[2 * i - 1], pairs[2 * i] = score, key end
    redis.call('ZADD', root .. index, unpack(pairs))
  end

  local function index(kind, keys)
    local consumer, due = kind.consumer, kind.dueAt or kind.dueIn and now + kind.dueIn
    if kind.isNew then addAll('jobs:by-age', stamp, keys) end
    if due then addAll('jobs:due:' .. consumer, string.format('%d', due), keys) end
    if kind.isNoLongerDue then redis.call('ZREM', root .. 'jobs:due:' .. consumer, unpack(keys)) end
    if kind.to then count('jobs:counts:' .. consumer, kind.to, #keys) end
    if kind.from then count('jobs:counts:' .. consumer, kind.from, -#keys) end
    if kind.isNew or kind.trail and consumer then redis.call('SADD', root .. 'consumers', consumer) end
    if kind.version then redis.call('ZADD', root .. 'versions:' .. consumer, stamp, kind.version) end
    if not kind.outcome then return end
    local hour = math.floor(now / 3600000)
    local name = hour .. ':' .. consumer
    count('outcomes:' .. name, kind.outcome .. ':' .. math.floor(now / 60000), #keys)
    if redis.call('HINCRBY', root .. 'outcomes:' .. name, kind.outcome, #keys) == #keys then
      redis.call('ZADD', root .. 'outcomes', hour, name)
    end
  end`;
const EXTRAS = `
  -- Removes personal data from a trail. With \`letterId\`, only that letter's events are changed.
  local function forget(trail, letterId, isRemoved)
    local key = root .. 'trail:' .. trail
    local removes = isRemoved and redis.call('EXISTS', root .. 'job:' .. trail) == 0
    for i, event in ipairs(redis.call('LRANGE', key, 0, -1)) do
      local named, rest = event:match('^%d+\\n(%d*)'), event:match('^.*\\n')
      if isOfLayout1(event) then
        local fields = cmsgpack.unpack(event)
        fields.messageId, fields.resolution = nil, nil
        named, rest = fields.deadLetterId, cmsgpack.pack(fields)
      end
      if not letterId or named == letterId then redis.call('LSET', key, i - 1, removes and '' or rest) end
    end
    if removes then redis.call('LREM', key, 0, '') end
  end

  local function writeExtras(kind)
    for _, one in ipairs(kind.forget or {}) do forget(one.trail, one.letterId, one.isRemoved) end
    -- An argument is a string, the index of a binary value in ARGV, or a list that holds a record
    -- which still needs its time.
    for _, call in ipairs(kind.calls) do
      for i = 3, #call do
        if type(call[i]) == 'number' then call[i] = ARGV[3 + call[i]] end
        if type(call[i]) == 'table' then call[i] = stamp .. call[i][1] end
      end
      redis.call(call[1], root .. call[2], unpack(call, 3))
    end
    for _, cause in ipairs(kind.leftCauses or {}) do
      if redis.call('EXISTS', root .. cause.index) == 0 then redis.call('ZREM', root .. cause.list, cause.name) end
    end
  end`;
/** The result that the script returns for each order. */
const [REFUSED, WRITTEN, NO_ROOM] = ['0', '1', '2'];
/** The last argument holds the fields of all the orders. Each field ends in a tab. */
const WRITE = script(`
  local stamp, call = string.format('%d', now), redis.call
  ${CHECKS}${INDEXES}${EXTRAS}

  local isFull = given.mayGrow and redis.pcall('SET', KEYS[2], '').err
  goOnWhenFull()
  -- A client resends a call after a lost reply. The receipt gives the repeat the first call's
  -- answer.
  local receipt = given.receipt and root .. 'receipt:' .. given.receipt
  local answer = receipt and call('GET', receipt)
  if not answer then
    local results, written, isSuspect = {}, {}, mayBeErased()
    local jobs, steps, trails, subjects = root .. 'job:', root .. 'steps:', root .. 'trail:', root .. 'jobs:of:'
    local text, at = ARGV[#ARGV], 1
    local function take()
      local from, to = at, text:find('\\t', at, true)
      at = to + 1
      return text:sub(from, to - 1)
    end
    for n, place in ipairs(given.orders) do
      local kind = given.kinds[place]
      local key = kind.trail or take()
      local was = kind.trail or kind.isNew and '' or take()
      local job = kind.hasJob and stamp .. take()
      local subject = kind.hasSubject and take()
      local step = kind.step and stamp .. take()
      local event = kind.hasEvent and stamp .. take()
      local result = '${WRITTEN}'
      if isSuspect and kind.unlessErased or kind.letter and not isCurrent(kind.letter) then
        result = '${REFUSED}'
      elseif isFull and kind.grows then
        result = kind.isNew and call('EXISTS', jobs .. key) == 1 and '${REFUSED}' or '${NO_ROOM}'
      elseif kind.isNew then
        if not call('SET', jobs .. key, job, 'NX') then result = '${REFUSED}' end
      elseif not kind.trail then
        local record = jobs .. key
        if revisionOf(call('GETRANGE', record, '0', '25')) ~= was then result = '${REFUSED}'
        elseif job then call('SET', record, job) end
      end
      results[n] = result
      if result == '${WRITTEN}' then
        written[place] = written[place] or {}
        table.insert(written[place], key)
        if subject then call('ZADD', subjects .. subject, stamp, key) end
        if step then call('HSET', steps .. key, kind.step, step) end
        if kind.calls then writeExtras(kind) end
        if event and call('RPUSH', trails .. key, event) > ${MOST_EVENTS} then
          call('LSET', trails .. key, ${MOST_EVENTS / 2}, '')
          call('LREM', trails .. key, 1, '')
        end
      end
    end
    for place, keys in pairs(written) do index(given.kinds[place], keys) end
    answer = stamp .. ' ' .. table.concat(results)
  end
  -- The receipt is written for a repeat too, so that WAIT has a write on this connection to wait
  -- for.
  if receipt then call('SET', receipt, answer, 'PX', deadline - clock) end
  return answer`);

// Turns changes into the orders that the script in write-script.ts carries out.
function write(redis, changes) {
    const bytes = [];
    let [hashes, tombstones, needsReceipt] = ['', '', false];
    for (const { job, letter, unlessErased } of changes) {
        for (const hash of unlessErased?.lettersAt?.hashes ?? [])
            hashes += ` ${hash}`;
        for (const hash of unlessErased?.tombstones ?? [])
            tombstones += ` ${hash}`;
        // Other changes need no receipt: when one is repeated, the job's token shows that it was
        // written.
        needsReceipt ||= letter !== undefined || !job?.after;
    }
    const orders = changes.map((change) => orderOf(change, bytes));
    return send(redis, orders, { bytes, hashes, tombstones, needsReceipt });
}
async function send(redis, all, { bytes = [], hashes = '', tombstones = '', needsReceipt = true } = {}) {
    const kinds = [];
    let fields = '';
    const orders = all.map((order) => {
        fields += order.fields;
        return kinds.findIndex((kind) => isSameKind(kind, order.kind)) + 1 || kinds.push(order.kind);
    });
    const receipt = needsReceipt ? crypto.randomUUID() : undefined;
    const given = {
        kinds,
        orders,
        hashes,
        tombstones,
        receipt,
        mayGrow: kinds.some(({ grows }) => grows),
    };
    const [time, results] = (await redis.write(WRITE, given, [...bytes, fields])).split(' ');
    const now = Number(time);
    return orders.map((_, at) => {
        if (results[at] === NO_ROOM)
            return Promise.reject(toStoreError(new Error('OOM')));
        return results[at] === WRITTEN ? now : undefined;
    });
}
function isSameKind(one, other) {
    for (const name in one)
        if (one[name] !== other[name])
            return false;
    return true;
}
const OUTCOMES = new Set(store.OUTCOME_EVENTS);
function callsOf({ kind }) {
    kind.calls ??= [];
    return kind.calls;
}
function orderOf(change, bytes) {
    const { job, step, letter, event, forgets } = change;
    const order = orderOfJob(job?.before, job?.after ?? job?.before);
    const { kind } = order;
    const key = (job?.before ?? job?.after)?.key;
    kind.unlessErased = change.unlessErased && true;
    kind.grows = forgets ? undefined : kind.isNew;
    if (!job)
        kind.trail = event?.jobKey ?? `letter-${(letter?.before ?? letter?.after)?.id}`;
    if (step) {
        kind.step = step.name;
        order.fields += `${stepText(step)}\t`;
    }
    if (event) {
        kind.consumer ??= event.consumer;
        kind.hasEvent = true;
        kind.outcome = OUTCOMES.has(event.event) ? event.event : undefined;
        kind.version = event.version?.toString();
        order.fields += `${eventText(event)}\t`;
    }
    if (forgets === 'job') {
        kind.forget = [{ trail: key }];
        callsOf(order).push(['UNLINK', `steps:${key}`]);
    }
    if (letter)
        addLetter(order, letter, change, bytes);
    return order;
}
/**
 * Without `after`, the job is taken out of its indexes. If `after` is the same object as `before`,
 * the job's revision is only checked.
 */
function orderOfJob(before, after) {
    const job = before ?? after;
    const written = after === before ? undefined : after;
    const isMoved = after?.state !== before?.state;
    const due = written && store.isUnfinished(written) ? written.dueAt : undefined;
    // Every kind must list the same members, because `isSameKind` compares them one by one.
    const kind = {
        consumer: job?.consumer,
        isNew: before ? undefined : job && true,
        unlessErased: undefined,
        grows: undefined,
        hasJob: written && true,
        hasSubject: undefined,
        from: isMoved ? before?.state : undefined,
        to: isMoved ? after?.state : undefined,
        dueAt: typeof due === 'number' && due !== before?.dueAt ? due : undefined,
        dueIn: typeof due === 'object' ? due.afterMs : undefined,
        isNoLongerDue: (isMoved && due === undefined && before && store.isUnfinished(before)) || undefined,
        step: undefined,
        hasEvent: undefined,
        outcome: undefined,
        version: undefined,
        trail: undefined,
        calls: undefined,
    };
    const order = { kind, fields: job ? `${job.key}\t` : '' };
    if (before)
        order.fields += `${before.revision}\t`;
    if (written)
        order.fields += `${jobText(written)}\t`;
    if (job && after?.message !== before?.message) {
        moveSubjects(order, job.key, before?.message.subjectHashes, after?.message.subjectHashes);
    }
    return order;
}
function moveSubjects(order, key, had = [], has = []) {
    for (const subject of has) {
        if (had.includes(subject))
            continue;
        // The script turns `['']` into the time of writing, which is the score.
        if (order.kind.hasSubject)
            callsOf(order).push(['ZADD', `jobs:of:${subject}`, [''], key]);
        else
            order.fields += `${subject}\t`;
        order.kind.hasSubject = true;
    }
    for (const subject of had)
        if (!has.includes(subject))
            callsOf(order).push(['ZREM', `jobs:of:${subject}`, key]);
}
function addLetter(order, letter, change, bytes) {
    const { before, after, content, correctedBody = content?.correctedBody } = letter;
    const { id, hash, reason, consumer, trails = [] } = (before ?? after);
    const [key, address, field] = [`letter:${id}`, `letters:hashed:${hash}`, `${reason} ${consumer}`];
    const [{ kind }, calls] = [order, callsOf(order)];
    kind.letter = { id, was: String(before?.revision ?? ''), address, field };
    kind.grows ||= correctedBody !== undefined || (!before && !change.job?.after);
    if (change.forgets === 'letter') {
        kind.forget = trails.map((trail) => ({ trail, letterId: id, isRemoved: !after }));
    }
    if (after) {
        const trail = change.event ? [kind.trail ?? change.event.jobKey] : [];
        calls.push([
            'HSET',
            key,
            'record',
            [letterText({ ...after, trails: [...new Set([...trails, ...trail])] })],
        ]);
        if (!before)
            calls.push(['HSET', address, field, id]);
    }
    else
        calls.push(['UNLINK', key], ['HDEL', address, field]);
    if (content)
        calls.push(['HDEL', key, 'body', 'correctedBody', 'failure']);
    if (content?.body) {
        const failure = JSON.stringify({ errorMessage: content.errorMessage, stack: content.stack });
        calls.push(['HSET', key, 'body', bytes.push(content.body) - 1, 'failure', failure]);
    }
    if (correctedBody)
        calls.push(['HSET', key, 'correctedBody', bytes.push(correctedBody) - 1]);
    if (before?.revision === 0)
        calls.push(...leftOversOf(before));
    const [had, has] = [indexesOf(before), indexesOf(after)];
    for (const index of had)
        if (!has.includes(index))
            calls.push(['ZREM', index, id]);
    for (const index of has)
        if (!had.includes(index))
            calls.push(['ZADD', index, id, id]);
    for (const { list, name } of causesOf(after))
        calls.push(['ZADD', list, '0', name]);
    kind.leftCauses = causesOf(before);
    for (const index of repeatIndexesOf(before))
        calls.push(['ZREM', index, id]);
    // The score only orders the letters, so this process's clock is good enough.
    const seenAt = typeof after?.lastSeenAt === 'number' ? after.lastSeenAt : Date.now();
    for (const index of repeatIndexesOf(after))
        calls.push(['ZADD', index, String(seenAt), id]);
}

const HOUR_MS$1 = 3_600_000;
/** Few jobs are read at once, because a job's record may hold a large result. */
const JOBS_AT_ONCE = 50;
/**
 * The consumer name of a stand-in for a job whose record Redis has evicted. The stand-in lets the
 * job's steps and trail still be removed.
 */
const EVICTED = '';
const evicted = (key, createdAt) => store.jobAt(store.erasedJob(key, EVICTED), createdAt);
async function jobsWith(redis, keys) {
    const found = await inTurns(keys, (some) => read(redis, some.map((key) => ({ key }))), JOBS_AT_ONCE);
    return found.map(({ job }) => job && { ...job, result: undefined });
}
async function findJobs(redis, query) {
    if ('subjectHash' in query) {
        const [keys] = await call(redis, [
            ['ZREVRANGE', `jobs:of:${query.subjectHash}`, 0, (query.limit ?? 0) - 1],
        ]);
        const jobs = (await jobsWith(redis, keys)).map((job, at) => job ?? evicted(keys[at], 0));
        return jobs.filter(({ revision, state }) => state !== 'erased' || revision === 0);
    }
    if ('waitingOf' in query)
        return waitingJobs(redis, query.waitingOf, query.limit);
    const { after, createdUntil, limit } = query;
    const isNext = ([key, time]) => !after || Number(time) > after.createdAt || key > after.key;
    const range = [
        'jobs:by-age',
        after?.createdAt ?? 0,
        createdUntil,
        'WITHSCORES',
        'LIMIT',
    ];
    // Page by offset, because the jobs created in a single millisecond may fill many pages.
    for (let offset = 0;; offset += MOST_AT_ONCE) {
        const page = pairsOf((await call(redis, [['ZRANGEBYSCORE', ...range, offset, MOST_AT_ONCE]]))[0]);
        const next = page.filter(isNext).slice(0, limit);
        if (next.length === 0 && page.length === MOST_AT_ONCE)
            continue;
        const jobs = await jobsWith(redis, next.map(([key]) => key));
        return next.map(([key, time], at) => jobs[at] ?? evicted(key, Number(time)));
    }
}
/** The index of due times also holds running jobs, which are filtered out. */
async function waitingJobs(redis, consumer, limit) {
    const waiting = [];
    for (let from = 0; waiting.length < limit; from += MOST_AT_ONCE) {
        const [keys] = await call(redis, [
            ['ZRANGE', `jobs:due:${consumer}`, from, from + MOST_AT_ONCE - 1],
        ]);
        for (const job of await jobsWith(redis, keys))
            if (job?.state === 'waiting')
                waiting.push(job);
        if (keys.length < MOST_AT_ONCE)
            break;
    }
    return waiting.slice(0, limit);
}
/**
 * Searches one page of the newest jobs. `byText` lists the jobs whose record contains one of the
 * spellings, and `byId` those whose trail contains the message id.
 */
const MENTIONS = script(`
  local keys = redis.call('ZREVRANGE', root .. 'jobs:by-age', given.from, given.from + ${MOST_AT_ONCE} - 1)
  local found = { count = #keys, byText = {}, byId = {} }
  for _, key in ipairs(keys) do
    local job = redis.call('GET', root .. 'job:' .. key) or ''
    for _, spelling in ipairs(given.spellings) do
      if job:find(spelling, 1, true) then table.insert(found.byText, key) end
    end
    local trail = table.concat(redis.call('LRANGE', root .. 'trail:' .. key, 0, -1))
    if trail:find(given.id, 1, true) then table.insert(found.byId, key) end
  end
  return found`);
async function findMentions(redis, text, most) {
    const given = {
        spellings: store.spellingsAsIdentifier(text),
        id: `"messageId":${JSON.stringify(text)}`,
    };
    const keys = [];
    for (let from = 0; from < most; from += MOST_AT_ONCE) {
        const { count, byText, byId } = await redis.run(MENTIONS, { ...given, from });
        // Check the identifiers, because the script may have matched the text in a job's result.
        for (const job of await jobsWith(redis, itemsOf(byText))) {
            if (job && Object.values(job.message.identifiers).map(String).includes(text))
                keys.push(job.key);
        }
        keys.push(...itemsOf(byId));
        if (count < MOST_AT_ONCE)
            break;
    }
    return keys;
}
async function removeJobs(redis, jobs) {
    const orders = jobs.map((job) => {
        const { key } = job;
        const order = orderOfJob(job, undefined);
        // A job that Redis has evicted has no revision, and is in no consumer's counts.
        if (job.consumer === EVICTED && job.revision === 0)
            Object.assign(order, { kind: { ...order.kind, from: undefined }, fields: `${key}\t\t` });
        const removals = ['job', 'steps', 'trail'].map((kind) => ['UNLINK', `${kind}:${key}`]);
        callsOf(order).push(...removals, ['ZREM', 'jobs:by-age', key]);
        return order;
    });
    const written = await inTurns(orders, (some) => send(redis, some));
    return written.filter((now) => now !== undefined).length;
}
async function readTrail(redis, of) {
    const trails = 'id' in of ? (of.trails ?? []) : [of.jobKey];
    const texts = await call(redis, trails.map((trail) => ['LRANGE', `trail:${trail}`, 0, -1]));
    const events = texts.flat().map(toEvent);
    if (!('id' in of))
        return events;
    return events
        .filter(({ deadLetterId }) => deadLetterId === of.id)
        .sort((a, b) => Number(a.at) - Number(b.at));
}
/**
 * Removes one batch of an index's members that are older than `ageMs`. With `unitMs`, each member
 * names a key, which is removed too.
 */
const TRIM = script(`
  goOnWhenFull()
  local index, cutoff = root .. given.index, (now - given.ageMs) / (given.unitMs or 1)
  local members = redis.call('ZRANGEBYSCORE', index, '-inf', cutoff, 'LIMIT', 0, ${MOST_AT_ONCE})
  for _, member in ipairs(members) do
    redis.call('ZREM', index, member)
    if given.unitMs then redis.call('UNLINK', index .. ':' .. member) end
  end
  return #members`);
async function removeExpired(redis, { tombstonesMs, countsMs }) {
    const [consumers] = await call(redis, [['SMEMBERS', 'consumers']]);
    const indexes = [
        { index: 'tombstones', ageMs: tombstonesMs },
        { index: 'outcomes', ageMs: countsMs + HOUR_MS$1, unitMs: HOUR_MS$1 },
        ...consumers.map((consumer) => ({ index: `versions:${consumer}`, ageMs: countsMs })),
    ];
    for (const given of indexes)
        while ((await redis.run(TRIM, given)) === MOST_AT_ONCE)
            ;
    return removeExpiredPayloads(redis);
}

// Finds and counts the dead letters that a filter selects, a few hundred to a script.
/** With more causes than this, reading the whole class costs less than merging their indexes. */
const MOST_MERGED = 20;
const IDS_AT_ONCE = 5_000;
/** How many of a cause's latest repeated letters are searched for one in the filter's time range. */
const LATEST_REPEATS = 20;
const NO_ID = Number.MAX_SAFE_INTEGER;
/** Finds, by binary search, the lowest id of a letter that was created at or after a given time. */
const FIRST_ID_FROM = script(`
  local all = root .. 'letters:any'
  local low, high, first = 0, redis.call('ZCARD', all), nil
  while low < high do
    local middle = math.floor((low + high) / 2)
    local id = redis.call('ZRANGE', all, middle, middle)[1]
    local record = asText(redis.call('HGET', root .. 'letter:' .. id, 'record')) or ''
    if tonumber(record:match('"createdAt":(%d+)') or 0) >= given then high, first = middle, id else low = middle + 1 end
  end
  return first`);
async function rangeOf(redis, { since, until, throughId }) {
    const firstFrom = async (time) => Number((await redis.run(FIRST_ID_FROM, time)) ?? NO_ID);
    const beforeUntil = until === undefined ? NO_ID : (await firstFrom(until)) - 1;
    const lowest = since === undefined ? 0 : await firstFrom(since);
    return { lowest, highest: Math.min(beforeUntil, Number(throughId ?? NO_ID)) };
}
async function readLetters(redis, ids) {
    const found = await inTurns(ids, (some) => read(redis, some.map((letterId) => ({ letterId }))));
    return found.map(({ letters }) => letters?.[0]);
}
async function causesIn(redis, letterClass, selection) {
    const names = [];
    for (let from = '-';; from = `(${names.at(-1)}`) {
        const [page] = await call(redis, [
            ['ZRANGEBYLEX', `letters:causes:${letterClass}`, from, '+', 'LIMIT', 0, MOST_AT_ONCE],
        ]);
        names.push(...page);
        if (page.length < MOST_AT_ONCE)
            break;
    }
    const wanted = names.filter((name) => store.hasCause(causeNamed(name), selection));
    return wanted.map((name) => causeIn(letterClass, name));
}
/** The indexes that hold all the selected letters, and as few other letters as possible. */
async function narrowestIndexes(redis, selection, state) {
    const { subjectHash, jobKeys, isOwnerless, uncertain } = selection;
    if (subjectHash)
        return [`letters:of:${subjectHash}`];
    if (jobKeys)
        return jobKeys.map((key) => `letters:of-job:${key}`);
    if (isOwnerless)
        return ['letters:ownerless'];
    const wanted = state === 'open' && uncertain ? 'uncertain' : state;
    if (store.CAUSE_MEMBERS.every((name) => selection[name] === undefined))
        return [`letters:${wanted}`];
    const classes = wanted === 'any' ? store.DEAD_LETTER_STATES : [wanted];
    const causes = (await Promise.all(classes.map((one) => causesIn(redis, one, selection)))).flat();
    return causes.length > MOST_MERGED ? [`letters:${wanted}`] : causes.map(({ index }) => index);
}
async function findLetters(redis, selection, page) {
    const { state, isNewestFirst, limit } = page;
    const { lowest, highest } = await rangeOf(redis, selection);
    const indexes = selection.ids ? [] : await narrowestIndexes(redis, selection, state);
    const [command, sign] = isNewestFirst ? ['ZREVRANGEBYSCORE', -1] : ['ZRANGEBYSCORE', 1];
    const [start, end] = isNewestFirst ? [highest, lowest] : [lowest, highest];
    const letters = [];
    for (let { after } = page; letters.length < limit;) {
        const from = after === undefined ? start : sign * Math.max(sign * start, sign * Number(after) + 1);
        const calls = indexes.map((index) => [command, index, from, end, 'LIMIT', 0, MOST_AT_ONCE]);
        const ids = [...new Set(selection.ids ?? (await call(redis, calls)).flat())]
            .filter((id) => sign * (Number(id) - from) >= 0)
            .sort((a, b) => sign * (Number(a) - Number(b)))
            .slice(0, MOST_AT_ONCE);
        for (const letter of await readLetters(redis, ids)) {
            if (letter && [letter.state, 'any'].includes(state) && store.isSelected(letter, selection))
                letters.push(letter);
        }
        if (ids.length < MOST_AT_ONCE)
            break;
        after = ids.at(-1);
    }
    return letters.slice(0, limit);
}
const isIndexed = ({ ids, subjectHash, uncertain }) => !ids && !subjectHash && uncertain !== false;
/**
 * Groups the open letters by cause. If the causes' indexes can answer the filter, it reads only
 * three letters for each cause, however many letters there are.
 */
async function groupLetters(redis, selection) {
    const { uncertain } = selection;
    if (!isIndexed(selection))
        return store.groupsOf(await findLetters(redis, selection, store.EVERY_OPEN));
    const { lowest, highest } = await rangeOf(redis, selection);
    const causes = await causesIn(redis, uncertain ? 'uncertain' : 'open', selection);
    const isInRange = (id) => Number(id) >= lowest && Number(id) <= highest;
    const count = async (some) => {
        const calls = some.flatMap(({ index }) => [
            ['ZCOUNT', index, lowest, highest],
            ['ZRANGEBYSCORE', index, lowest, highest, 'LIMIT', 0, 1],
            ['ZREVRANGEBYSCORE', index, highest, lowest, 'LIMIT', 0, 1],
            ['ZREVRANGE', repeatsIn(index), 0, LATEST_REPEATS - 1],
        ]);
        const replies = await call(redis, calls);
        const found = some.map((_, at) => {
            const [count, [first], [lastId], repeats] = replies.slice(4 * at);
            return { count: Number(count), lastId, ids: [first, lastId, repeats.find(isInRange)] };
        });
        const letters = await readLetters(redis, found.flatMap(({ ids }) => ids.map((id) => id ?? '0')));
        return some.flatMap(({ name }, at) => {
            const { count, lastId } = found[at];
            const [first, last, repeated] = letters.slice(3 * at);
            const [oldestAt, newestAt] = [first, last].map((it) => new Date(it?.createdAt ?? 0));
            const lastSeenAt = new Date(Math.max(last?.lastSeenAt ?? 0, repeated?.lastSeenAt ?? 0));
            return count === 0
                ? []
                : { ...causeNamed(name), count, lastId, oldestAt, newestAt, lastSeenAt };
        });
    };
    return inTurns(causes, count, MOST_AT_ONCE / 4);
}
async function findLetterIds(redis, selection) {
    if (!isIndexed(selection))
        return (await findLetters(redis, selection, store.EVERY_OPEN)).map(({ id }) => id);
    const { lowest, highest } = await rangeOf(redis, selection);
    const pages = [];
    for (const { index } of await causesIn(redis, selection.uncertain ? 'uncertain' : 'open', selection)) {
        for (let from = lowest; from <= highest;) {
            const [page] = await call(redis, [
                ['ZRANGEBYSCORE', index, from, highest, 'LIMIT', 0, IDS_AT_ONCE],
            ]);
            pages.push(page);
            from = page.length < IDS_AT_ONCE ? Infinity : Number(page.at(-1)) + 1;
        }
    }
    return pages.flat();
}
const CONTENT = script(`
  local found = redis.call('HMGET', root .. 'letter:' .. given, 'failure', 'body', 'correctedBody')
  return found[1] or '{}', { found[2] or nil, found[3] or nil }`);
async function readContent(redis, letterId) {
    const { answer, bytes } = await redis.runForBytes(CONTENT, letterId);
    return { ...JSON.parse(answer), body: bytes[0], correctedBody: bytes[1] };
}

const ADD = script(`
  local key = root .. 'offload:' .. given.name
  if redis.call('HSETNX', key, 'home', given.home) == 0 then return end
  redis.call('SADD', root .. 'offloads', given.name)
  if ARGV[3] then redis.call('HSET', key, 'data', ARGV[3]) end
  redis.call('HSET', key, 'subjects', table.concat(given.subjectHashes, ' '))
  for _, subject in ipairs(given.subjectHashes) do
    redis.call('SADD', root .. 'offloads:of:' .. subject, given.name)
  end
  redis.call('ZADD', root .. 'offloads:at:' .. given.home, now + given.forMs, given.name)`);
const IS_EMPTY = script("return redis.call('EXISTS', root .. 'offloads') == 0");
const READ = script("return true, { redis.call('HGET', root .. 'offload:' .. given, 'data') or nil }");
const KEEP = script(`
  for _, name in ipairs(given.names) do
    local home = redis.call('HGET', root .. 'offload:' .. name, 'home')
    local time = home and tonumber(redis.call('ZSCORE', root .. 'offloads:at:' .. home, name))
    if time and time > 0 then
      redis.call('ZADD', root .. 'offloads:at:' .. home, math.max(time, now + given.forMs), name)
    end
  end`);
const DISOWN = `
  local function disown(name)
    for subject in (redis.call('HGET', root .. 'offload:' .. name, 'subjects') or ''):gmatch('%x+') do
      redis.call('SREM', root .. 'offloads:of:' .. subject, name)
    end
    redis.call('HDEL', root .. 'offload:' .. name, 'subjects', 'data')
  end`;
const RELEASE = script(`${DISOWN}
  goOnWhenFull()
  local records = {}
  for at, name in ipairs(redis.call('SMEMBERS', root .. 'offloads:of:' .. given.subjectHash)) do
    records[at] = { name = name, home = redis.call('HGET', root .. 'offload:' .. name, 'home') }
    if not given.isDryRun then
      disown(name)
      redis.call('ZADD', root .. 'offloads:at:' .. records[at].home, 0, name)
    end
  end
  return records`);
const FIND_SPENT = script(`
  return redis.call('ZRANGEBYSCORE', root .. 'offloads:at:' .. given.home, '-inf', given['until'], 'LIMIT', 0, given.limit)`);
const REMOVE$1 = script(`${DISOWN}
  goOnWhenFull()
  for _, name in ipairs(given) do
    local home = redis.call('HGET', root .. 'offload:' .. name, 'home')
    if home then redis.call('ZREM', root .. 'offloads:at:' .. home, name) end
    disown(name)
    redis.call('SREM', root .. 'offloads', name)
    redis.call('UNLINK', root .. 'offload:' .. name)
  end`);
function offloadRecords(redis) {
    return {
        add: ({ data, ...record }, forMs) => redis.write(ADD, { ...record, forMs }, data ? [data] : []),
        isEmpty: () => redis.run(IS_EMPTY, {}),
        readData: async (name) => (await redis.runForBytes(READ, name)).bytes[0],
        async keep(all, forMs) {
            await inTurns(all, async (names) => [await redis.write(KEEP, { names, forMs })]);
        },
        release: async (subjectHash, isDryRun) => itemsOf(await redis.write(RELEASE, { subjectHash, isDryRun })),
        findSpent: async (home, until, limit) => itemsOf(await redis.run(FIND_SPENT, { home, until, limit })),
        remove: (names) => redis.write(REMOVE$1, names),
    };
}

const PUT = script(`
  goOnWhenFull()
  redis.call('HSET', root .. 'pulses', given.id, string.format('%d ', now) .. given.text)`);
const LIST = script("return { now = now, fields = redis.call('HGETALL', root .. 'pulses') }");
const REMOVE = script("redis.call('HDEL', root .. 'pulses', unpack(given))");
function pulseRecords(redis) {
    return {
        put: (id, text) => redis.run(PUT, { id, text }),
        async list() {
            const { now, fields } = await redis.run(LIST, {});
            const pulses = pairsOf(itemsOf(fields)).map(([id, value]) => ({
                id,
                text: value.slice(value.indexOf(' ') + 1),
                at: Number.parseInt(value, 10),
            }));
            return { now, pulses };
        },
        async remove(ids) {
            await inTurns(ids, async (some) => [await redis.run(REMOVE, some)]);
        },
    };
}

// The consumers' status and outcome counts. They come from counters and indexes, so they are quick
// to read at any size.
const [MINUTE_MS, HOUR_MS] = [60_000, 3_600_000];
async function status(redis, query) {
    const [[{ now }], [consumers]] = await Promise.all([
        read(redis, [{}]),
        call(redis, [['SMEMBERS', 'consumers']]),
    ]);
    const cutoff = now - query.overdueAfterMs - 1;
    const sheet = new store.StatusSheet();
    for (const consumer of consumers.filter((name) => name && (query.consumer ?? name) === name)) {
        const [counts, oldest, ...sizes] = await call(redis, [
            ['HGETALL', `jobs:counts:${consumer}`],
            ['ZRANGEBYSCORE', `jobs:due:${consumer}`, '-inf', cutoff, 'LIMIT', 0, store.MOST_OVERDUE_SHOWN],
            ['ZCOUNT', `jobs:due:${consumer}`, '-inf', cutoff],
            ['ZCARD', `letters:open-of-consumer:${consumer}`],
            ['ZCARD', `versions:${consumer}`],
        ]);
        const [overdue, openDeadLetters, versions] = sizes.map(Number);
        if (counts.length + openDeadLetters + versions === 0)
            continue;
        const tally = Object.assign(sheet.of(consumer), { overdue, openDeadLetters });
        for (const [state, count] of pairsOf(counts))
            tally.jobs[state] = Number(count);
        for (const job of await jobsWith(redis, oldest)) {
            if (!job)
                continue;
            const { key: jobKey, message, state, dueAt } = job;
            tally.oldestOverdue.push({
                jobKey,
                identifiers: message.identifiers,
                state,
                dueAt: new Date(dueAt),
            });
        }
        if (!query.isBrief)
            tally.versions = await versionsOf(redis, consumer);
    }
    return sheet.byName();
}
/** Scans in pages, because refused messages can add any number of versions. */
async function versionsOf(redis, consumer) {
    const times = new Map();
    let cursor = '0';
    do {
        const [page] = await call(redis, [
            ['ZSCAN', `versions:${consumer}`, cursor, 'COUNT', 500],
        ]);
        for (const [version, at] of pairsOf(page[1]))
            times.set(Number(version), new Date(Number(at)));
        [cursor] = page;
    } while (cursor !== '0');
    return [...times]
        .sort(([a], [b]) => a - b)
        .map(([version, lastSeenAt]) => ({ version, lastSeenAt }));
}
/**
 * Each consumer has a hash for each hour. The field `<event>` counts an event for the whole hour,
 * and `<event>:<minute>` counts it for one minute.
 */
async function outcomes(redis, query) {
    const { since, stepMs, steps } = query;
    const [first, last] = [since, since + steps * stepMs - 1].map((time) => Math.floor(time / HOUR_MS));
    const [all] = await call(redis, [['ZRANGEBYSCORE', 'outcomes', first, last]]);
    const names = all.filter((name) => [undefined, name.replace(/^\d+:/, '')].includes(query.consumer));
    const isHourly = since % HOUR_MS === 0 && stepMs % HOUR_MS === 0;
    const calls = names.map((name) => isHourly ? ['HMGET', `outcomes:${name}`, ...store.OUTCOME_EVENTS] : ['HGETALL', `outcomes:${name}`]);
    return (await call(redis, calls, isHourly ? undefined : 20)).flatMap((reply, place) => {
        const minute = (Number.parseInt(names[place], 10) * HOUR_MS) / MINUTE_MS;
        const counts = isHourly
            ? store.OUTCOME_EVENTS.map((event, at) => [`${event}:${minute}`, reply[at]])
            : pairsOf(reply);
        return counts.flatMap(([field, count]) => {
            const [event, at] = field.split(':');
            const step = Math.floor((Number(at) * MINUTE_MS - since) / stepMs);
            return step >= 0 && step < steps ? { event, step, count: Number(count) } : [];
        });
    });
}

/**
 * Makes a store that keeps its records in Redis. It supports neither `ctx.transaction` nor an
 * outbox. The client may be shared, for example with BullMQ. You connect and close the client
 * yourself.
 */
function redisStore(client, options = {}) {
    return storeOnRedis(client, options, { keyPrefix: '', checksSettings: true });
}
/** A write that leaves nothing behind. It fails on a replica, and on a Redis that is full. */
const PROBE = script("redis.call('SET', KEYS[2], '') redis.call('DEL', KEYS[2])");
const LEAVE_TOMBSTONE = script("goOnWhenFull() redis.call('ZADD', root .. 'tombstones', now, given)");
/** With larger batches, Redis would sit idle while Node fills one, and Node while Redis runs it. */
const MOST_IN_A_BATCH = 32;
const CONTENTS_AT_ONCE = 20;
/**
 * `redisStore` with two more settings for the CLI. The CLI adds its own `keyPrefix` here, because
 * not every client supports one. It checks Redis's durability settings only for `migrate`.
 */
function storeOnRedis(client, options, { keyPrefix, checksSettings }) {
    boundary.optionalObject(options, "redisStore's options", "{ prefix: 'billing' }");
    const { prefix = 'queue-contract', timeoutMs = 10_000, acceptDataLoss, ...rest } = options;
    boundary.refuseUnknown(rest, 'redisStore');
    if (typeof prefix !== 'string' || !/^[\w.:-]{1,100}$/.test(prefix)) {
        throw new TypeError('prefix must be 1 to 100 letters, digits, _, ., : and -. The store puts the braces of a hash tag around it.');
    }
    boundary.wholeNumber(timeoutMs, 'timeoutMs', 1);
    boundary.optionalType(acceptDataLoss, 'boolean', 'acceptDataLoss');
    const redis = new RedisConnection(client, {
        root: `${keyPrefix}{${prefix}}:`,
        timeoutMs,
        checksSettings: !acceptDataLoss,
        waitsForReplica: !acceptDataLoss,
    });
    const probe = () => redis.write(PROBE, {});
    return store.createStore({
        mostInABatch: MOST_IN_A_BATCH,
        read: (wanted) => read(redis, wanted),
        write: (changes) => write(redis, changes),
        payloads: payloadRecords(redis),
        pulses: pulseRecords(redis),
        offloads: offloadRecords(redis),
        migrate: () => probe().then(() => []),
        probe,
        findJobs: (query) => findJobs(redis, query),
        findLetters: (selection, page) => findLetters(redis, selection, page),
        findLetterIds: (selection) => findLetterIds(redis, selection),
        findMentions: (text, most) => findMentions(redis, text, most),
        groupLetters: (selection) => groupLetters(redis, selection),
        readContents: (ids) => inTurns(ids, (some) => Promise.all(some.map((id) => readContent(redis, id))), CONTENTS_AT_ONCE),
        readTrail: (of) => readTrail(redis, of),
        status: (query) => status(redis, query),
        outcomes: (query) => outcomes(redis, query),
        leaveTombstone: (hash) => redis.write(LEAVE_TOMBSTONE, hash),
        removeJobs: (jobs) => removeJobs(redis, jobs),
        removeExpired: (expiry) => removeExpired(redis, expiry),
    });
}

exports.redisStore = redisStore;
