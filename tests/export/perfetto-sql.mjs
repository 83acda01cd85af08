// Usage: node perfetto-sql.mjs TRACE SQL
// Loads a trace into Perfetto's trace processor, as built for its web UI, and prints the rows of a
// query that has one text column. The messages are those of Perfetto's trace_processor.proto.
import {readFileSync} from 'node:fs';
import {runInThisContext} from 'node:vm';

const STREAM = {message: 1};
const RPC = {sequence: 1, request: 2, traceData: 101, query: 103, appended: 201, result: 203};
const REQUEST = {append: 1, finalise: 2, query: 3};
const RESULT = {error: 2, batch: 3};
const BATCH = {strings: 5};
const APPENDED = {error: 2};
const QUERY = {sql: 1};

function varint(value) {
    return value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)];
}

function encode(field, value) {
    if (typeof value === 'number') {
        return Buffer.from([...varint(field << 3), ...varint(value)]);
    }
    return Buffer.concat([Buffer.from([...varint((field << 3) | 2), ...varint(value.length)]), value]);
}

// The values of one field of a message whose fields are all varints or byte strings.
function decode(message, field) {
    const values = [];
    let at = 0;
    const nextVarint = () => {
        const byte = message[at++];
        return byte < 128 ? byte : byte - 128 + 128 * nextVarint();
    };
    while (at < message.length) {
        const tag = nextVarint();
        const number = nextVarint();
        const value = (tag & 7) === 2 ? message.subarray(at, (at += number)) : number;
        if (tag >>> 3 === field) {
            values.push(value);
        }
    }
    return values;
}

// The engine expects to be a web worker, which fetches its WebAssembly and is handed a port.
async function startEngine(folder, port) {
    const code = readFileSync(`${folder}/trace_processor.wasm`);
    Object.assign(globalThis, {
        self: globalThis,
        location: {href: 'file:///'},
        importScripts() {},
        XMLHttpRequest: class {
            response = code;
            open() {}
            send() {}
        },
    });
    runInThisContext(readFileSync(`${folder}/engine_bundle.js`, 'utf8'));
    await new Promise((resolve) => setImmediate(resolve));
    globalThis.onmessage({data: port});
}

const replies = [];
const port = {postMessage: (bytes) => replies.push(bytes)};
let sequence = 0;

function call(request, ...fields) {
    const message = [encode(RPC.sequence, sequence++), encode(RPC.request, request), ...fields];
    port.onmessage({data: encode(STREAM.message, Buffer.concat(message))});
    return decode(Buffer.concat(replies.splice(0)), STREAM.message);
}

function refuse(errors) {
    if (errors.some((error) => error.length > 0)) {
        throw new Error(errors.join('\n'));
    }
}

const within = (messages, field) => messages.flatMap((message) => decode(message, field));

const [trace, sql] = process.argv.slice(2);
await startEngine(process.env.PERFETTO_ENGINE_DIR, port);
const appended = call(REQUEST.append, encode(RPC.traceData, readFileSync(trace)));
refuse(within(within(appended, RPC.appended), APPENDED.error));
call(REQUEST.finalise);
const query = encode(RPC.query, encode(QUERY.sql, Buffer.from(sql)));
const results = within(call(REQUEST.query, query), RPC.result);
refuse(within(results, RESULT.error));
for (const strings of within(within(results, RESULT.batch), BATCH.strings)) {
    process.stdout.write(strings.toString().replaceAll('\0', '\n'));
}
