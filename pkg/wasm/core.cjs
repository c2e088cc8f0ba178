'use strict';
let compiled;

/** Where this file has not been bundled, the binary beside it takes less time and memory to read. */
function installedBytes() {
  try {
    const path = __filename.replace(/core\.cjs$/, 'core.wasm');
    // Deno would ask for permission to read it.
    if (path === __filename || globalThis.Deno) return undefined;
    const bytes = globalThis.process.getBuiltinModule('node:fs').readFileSync(path);
    return bytes.length === 1093021 ? bytes : undefined;
  } catch {
    return undefined;
  }
}

function inlinedBytes() {
  const base64 = require('./core-bytes.json');
  if (globalThis.Buffer) return globalThis.Buffer.from(base64, 'base64');
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

const compile = () => new WebAssembly.Module(installedBytes() ?? inlinedBytes());

exports.defaults = {
  "versionField": "schema_version",
  "maxBytes": 262144,
  "formats": "assert",
  "unknownFields": "schema"
};

exports.instantiate = function instantiate() {
let wasm_bindgen = (function(exports) {
    let script_src;
    if (typeof document !== 'undefined' && document.currentScript !== null) {
        script_src = new URL(document.currentScript.src, location.href).toString();
    }

    /**
     * Returns `REFUSED` if a received body's size alone refuses it.
     * @param {number} slot
     * @param {number} len
     * @returns {number}
     */
    function admit(slot, len) {
        const ret = wasm.admit(slot, len);
        return ret;
    }
    exports.admit = admit;

    /**
     * The text by which copies of an accepted message are compared.
     * @param {number} slot
     * @param {Uint8Array | number[]} message
     * @returns {Uint8Array}
     */
    function comparable(slot, message) {
        const val2 = +slot;
        const ptr0 = passArray8ToWasm0(message, wasm.__wbindgen_malloc);
        const len0 = WASM_VECTOR_LEN;
        const ret = wasm.comparable(val2, ptr0, len0);
        var v3 = getArrayU8FromWasm0(ret[0], ret[1]).slice();
        wasm.__wbindgen_free(ret[0], ret[1] * 1, 1);
        return v3;
    }
    exports.comparable = comparable;

    /**
     * Compiles a contract file into `slot`. Returns its warnings or, if it is faulty, one string.
     * @param {number} slot
     * @param {string} file
     * @returns {any}
     */
    function compile(slot, file) {
        const val2 = +slot;
        const ptr0 = passStringToWasm0(file, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
        const len0 = WASM_VECTOR_LEN;
        const ret = wasm.compile(val2, ptr0, len0);
        return ret;
    }
    exports.compile = compile;

    /**
     * Checks the body. Returns the version, `UNVERSIONED` or `REFUSED`.
     * @param {number} slot
     * @param {number} len
     * @returns {number}
     */
    function consume(slot, len) {
        const ret = wasm.consume(slot, len);
        return ret;
    }
    exports.consume = consume;

    /**
     * `keys` are joined by quotes, which none of them holds.
     * @param {number} number
     * @param {string} keys
     */
    function declare_keys(number, keys) {
        const val2 = +number;
        const ptr0 = passStringToWasm0(keys, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
        const len0 = WASM_VECTOR_LEN;
        wasm.declare_keys(val2, ptr0, len0);
    }
    exports.declare_keys = declare_keys;

    /**
     * As JSON: the bytes that the fields of an accepted message take, to `depth` levels.
     * @param {Uint8Array | number[]} message
     * @param {number} depth
     * @returns {string}
     */
    function field_sizes(message, depth) {
        let deferred3_0;
        let deferred3_1;
        try {
            const val2 = +depth;
            const ptr0 = passArray8ToWasm0(message, wasm.__wbindgen_malloc);
            const len0 = WASM_VECTOR_LEN;
            const ret = wasm.field_sizes(ptr0, len0, val2);
            deferred3_0 = ret[0];
            deferred3_1 = ret[1];
            return getStringFromWasm0(ret[0], ret[1]);
        } finally {
            wasm.__wbindgen_free(deferred3_0, deferred3_1, 1);
        }
    }
    exports.field_sizes = field_sizes;

    /**
     * As JSON: each version's number, and where it has dates and big integers.
     * @param {number} slot
     * @returns {string}
     */
    function native_places(slot) {
        let deferred1_0;
        let deferred1_1;
        try {
            const ret = wasm.native_places(slot);
            deferred1_0 = ret[0];
            deferred1_1 = ret[1];
            return getStringFromWasm0(ret[0], ret[1]);
        } finally {
            wasm.__wbindgen_free(deferred1_0, deferred1_1, 1);
        }
    }
    exports.native_places = native_places;

    /**
     * A line of JSON that holds the type and the id, or else the fault, and then the message's bytes.
     * @param {string} description
     * @param {Uint8Array | number[]} bytes
     * @returns {Uint8Array}
     */
    function open_envelope(description, bytes) {
        let ptr0, len0, ptr1, len1;
        try {
            ptr0 = passStringToWasm0(description, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
            len0 = WASM_VECTOR_LEN;
            ptr1 = passArray8ToWasm0(bytes, wasm.__wbindgen_malloc);
            len1 = WASM_VECTOR_LEN;
        } catch (e) {
            if (ptr1) { wasm.__wbindgen_free(ptr1, len1 * 1, 1); }
            if (ptr0) { wasm.__wbindgen_free(ptr0, len0 * 1, 1); }
            throw e;
        }
        const ret = wasm.open_envelope(ptr0, len0, ptr1, len1);
        var v3 = getArrayU8FromWasm0(ret[0], ret[1]).slice();
        wasm.__wbindgen_free(ret[0], ret[1] * 1, 1);
        return v3;
    }
    exports.open_envelope = open_envelope;

    /**
     * Checks the flat value, and leaves its canonical JSON as the output. Returns as `consume` does.
     * @param {number} slot
     * @returns {number}
     */
    function publish(slot) {
        const ret = wasm.publish(slot);
        return ret;
    }
    exports.publish = publish;

    /**
     * Refuses a message that a schema library refused at `paths`, a JSON list of lists.
     * @param {number} slot
     * @param {string} paths
     * @param {string} keyword
     * @param {string} message
     */
    function refuse_paths(slot, paths, keyword, message) {
        const val4 = +slot;
        let ptr0, len0, ptr1, len1, ptr2, len2;
        try {
            ptr0 = passStringToWasm0(paths, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
            len0 = WASM_VECTOR_LEN;
            ptr1 = passStringToWasm0(keyword, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
            len1 = WASM_VECTOR_LEN;
            ptr2 = passStringToWasm0(message, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
            len2 = WASM_VECTOR_LEN;
        } catch (e) {
            if (ptr2) { wasm.__wbindgen_free(ptr2, len2 * 1, 1); }
            if (ptr1) { wasm.__wbindgen_free(ptr1, len1 * 1, 1); }
            if (ptr0) { wasm.__wbindgen_free(ptr0, len0 * 1, 1); }
            throw e;
        }
        wasm.refuse_paths(val4, ptr0, len0, ptr1, len1, ptr2, len2);
    }
    exports.refuse_paths = refuse_paths;

    /**
     * Refuses a flat value that breaks off, because of an unsupported value or else for its size.
     * @param {number} slot
     * @param {string | null | undefined} unsupported
     * @param {number} unwritten
     */
    function refuse_unfinished(slot, unsupported, unwritten) {
        const val2 = +slot;
        const val3 = +unwritten;
        var ptr0 = isLikeNone(unsupported) ? 0 : passStringToWasm0(unsupported, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
        var len0 = WASM_VECTOR_LEN;
        wasm.refuse_unfinished(val2, ptr0, len0, val3);
    }
    exports.refuse_unfinished = refuse_unfinished;

    /**
     * @param {number} slot
     */
    function release(slot) {
        wasm.release(slot);
    }
    exports.release = release;

    /**
     * Makes room for a body of up to `len` bytes.
     * @param {number} len
     */
    function reserve_body(len) {
        wasm.reserve_body(len);
    }
    exports.reserve_body = reserve_body;

    /**
     * Makes room for a flat value.
     * @param {number} cells
     * @param {number} units
     */
    function reserve_value(cells, units) {
        wasm.reserve_value(cells, units);
    }
    exports.reserve_value = reserve_value;

    /**
     * @returns {number}
     */
    function results() {
        const ret = wasm.results();
        return ret >>> 0;
    }
    exports.results = results;

    /**
     * Makes the flat value's text the body. Returns its length, or `REFUSED` if it has no whole one.
     * @param {number} slot
     * @returns {number}
     */
    function value_to_body(slot) {
        const ret = wasm.value_to_body(slot);
        return ret;
    }
    exports.value_to_body = value_to_body;
    function __wbg_get_imports() {
        const import0 = {
            __proto__: null,
            __wbg___wbindgen_throw_4c88d8bf264fd984: function(arg0, arg1) {
                throw new Error(getStringFromWasm0(arg0, arg1));
            },
            __wbg_new_37eb45aaf5eeb820: function() {
                const ret = new Array();
                return ret;
            },
            __wbg_push_c9f4893fc209f768: function(arg0, arg1) {
                const ret = arg0.push(arg1);
                return ret;
            },
            __wbindgen_generic_0000000000000001: function(arg0, arg1) {
                // Cast intrinsic for `Ref(String) -> Externref`.
                const ret = getStringFromWasm0(arg0, arg1);
                return ret;
            },
            __wbindgen_init_externref_table: function() {
                const table = wasm.__wbindgen_externrefs;
                table.set(0, undefined);
                table.set(1024, undefined);
                table.set(1025, null);
                table.set(1026, true);
                table.set(1027, false);
            },
        };
        return {
            __proto__: null,
            "./core_bg.js": import0,
        };
    }

    function getArrayU8FromWasm0(ptr, len) {
        ptr = ptr >>> 0;
        return getUint8ArrayMemory0().subarray(ptr / 1, ptr / 1 + len);
    }

    function getStringFromWasm0(ptr, len) {
        ptr = ptr >>> 0;
        return decodeText(getUint8ArrayMemory0().subarray(ptr, ptr + len));
    }

    let cachedUint8ArrayMemory0 = null;
    function getUint8ArrayMemory0() {
        if (cachedUint8ArrayMemory0 === null || cachedUint8ArrayMemory0.byteLength === 0) {
            cachedUint8ArrayMemory0 = new Uint8Array(wasm.memory.buffer);
        }
        return cachedUint8ArrayMemory0;
    }

    function isLikeNone(x) {
        return x === undefined || x === null;
    }

    function passArray8ToWasm0(arg, malloc) {
        const ptr = malloc(arg.length * 1, 1) >>> 0;
        getUint8ArrayMemory0().set(arg, ptr / 1);
        WASM_VECTOR_LEN = arg.length;
        return ptr;
    }

    function passStringToWasm0(arg, malloc, realloc) {
        if (realloc === undefined) {
            const buf = cachedTextEncoder.encode(arg);
            const ptr = malloc(buf.length, 1) >>> 0;
            getUint8ArrayMemory0().subarray(ptr, ptr + buf.length).set(buf);
            WASM_VECTOR_LEN = buf.length;
            return ptr;
        }

        let len = arg.length;
        let ptr = malloc(len, 1) >>> 0;

        const mem = getUint8ArrayMemory0();

        let offset = 0;

        for (; offset < len; offset++) {
            const code = arg.charCodeAt(offset);
            if (code > 0x7F) break;
            mem[ptr + offset] = code;
        }
        if (offset !== len) {
            if (offset !== 0) {
                arg = arg.slice(offset);
            }
            ptr = realloc(ptr, len, len = offset + arg.length * 3, 1) >>> 0;
            const view = getUint8ArrayMemory0().subarray(ptr + offset, ptr + len);
            const ret = cachedTextEncoder.encodeInto(arg, view);

            offset += ret.written;
            ptr = realloc(ptr, len, offset, 1) >>> 0;
        }

        WASM_VECTOR_LEN = offset;
        return ptr;
    }

    let cachedTextDecoder = new TextDecoder('utf-8', { ignoreBOM: true });
    cachedTextDecoder.decode();
    function decodeText(bytes) {
        return cachedTextDecoder.decode(bytes);
    }

    const cachedTextEncoder = new TextEncoder();

    if (!('encodeInto' in cachedTextEncoder)) {
        cachedTextEncoder.encodeInto = function (arg, view) {
            const buf = cachedTextEncoder.encode(arg);
            view.set(buf);
            return {
                read: arg.length,
                written: buf.length
            };
        };
    }

    let WASM_VECTOR_LEN = 0;

    let wasmModule, wasmInstance, wasm;
    function __wbg_finalize_init(instance, module) {
        wasmInstance = instance;
        wasm = instance.exports;
        wasmModule = module;
        cachedUint8ArrayMemory0 = null;
        wasm.__wbindgen_start();
        return wasm;
    }

    async function __wbg_load(module, imports) {
        if (typeof Response === 'function' && module instanceof Response) {
            if (!module.ok) {
                throw new Error(`failed to fetch Wasm: ${module.status} ${module.statusText} fetching '${module.url}'`);
            }

            if (typeof WebAssembly.instantiateStreaming === 'function') {
                try {
                    return await WebAssembly.instantiateStreaming(module, imports);
                } catch (e) {
                    const validResponse = expectedResponseType(module.type);

                    if (validResponse && module.headers.get('Content-Type') !== 'application/wasm') {
                        console.warn("`WebAssembly.instantiateStreaming` failed because your server does not serve Wasm with `application/wasm` MIME type. Falling back to `WebAssembly.instantiate` which is slower. Original error:\n", e);

                    } else { throw e; }
                }
            }

            const bytes = await module.arrayBuffer();
            return await WebAssembly.instantiate(bytes, imports);
        } else {
            const instance = await WebAssembly.instantiate(module, imports);

            if (instance instanceof WebAssembly.Instance) {
                return { instance, module };
            } else {
                return instance;
            }
        }

        function expectedResponseType(type) {
            switch (type) {
                case 'basic': case 'cors': case 'default': return true;
            }
            return false;
        }
    }

    function initSync(module) {
        if (wasm !== undefined) return wasm;


        if (module !== undefined) {
            if (Object.getPrototypeOf(module) === Object.prototype) {
                ({module} = module)
            } else {
                console.warn('using deprecated parameters for `initSync()`; pass a single object instead')
            }
        }

        const imports = __wbg_get_imports();
        if (!(module instanceof WebAssembly.Module)) {
            module = new WebAssembly.Module(module);
        }
        const instance = new WebAssembly.Instance(module, imports);
        return __wbg_finalize_init(instance, module);
    }

    let __wbg_init_promise;
    async function __wbg_init(module_or_path) {
        if (wasm !== undefined) return wasm;
        if (__wbg_init_promise === undefined) {
            __wbg_init_promise = __wbg_init_once(module_or_path);
            __wbg_init_promise.catch(() => { __wbg_init_promise = undefined; });
        }
        return __wbg_init_promise;
    }

    async function __wbg_init_once(module_or_path) {

        if (module_or_path !== undefined) {
            if (Object.getPrototypeOf(module_or_path) === Object.prototype) {
                ({module_or_path} = module_or_path)
            } else {
                console.warn('using deprecated parameters for the initialization function; pass a single object instead')
            }
        }

        if (module_or_path === undefined && script_src !== undefined) {
            module_or_path = script_src.replace(/\.js$/, "_bg.wasm");
        }
        const imports = __wbg_get_imports();

        if (typeof module_or_path === 'string' || (typeof Request === 'function' && module_or_path instanceof Request) || (typeof URL === 'function' && module_or_path instanceof URL)) {
            module_or_path = fetch(module_or_path);
        }

        const { instance, module } = await __wbg_load(await module_or_path, imports);

        return __wbg_finalize_init(instance, module);
    }

    return Object.assign(__wbg_init, { initSync }, exports);
})({ __proto__: null });

return { api: wasm_bindgen, raw: wasm_bindgen.initSync({ module: (compiled ??= compile()) }) };
};
