// Loads a trace into Perfetto's own trace processor, and prints the answer to each query as a line of JSON.
//
//   node trace_processor.js FOLDER TRACE SQL...
//
// Somewhere below FOLDER lies a build of Perfetto's web interface, whose engine is a web worker. This script
// plays the browser for it. Field numbers are those of protos/perfetto/trace_processor/trace_processor.proto.
'use strict';

const fs = require('fs');
const path = require('path');
const vm = require('vm');

const APPEND_TRACE_DATA = 1;
const FINALIZE_TRACE_DATA = 2;
const QUERY = 3;

function findEngine(folder) {
  const entries = fs.readdirSync(folder, {withFileTypes: true});
  if (entries.some((entry) => entry.name === 'trace_processor.wasm')) return folder;
  for (const entry of entries) {
    const found = entry.isDirectory() && findEngine(path.join(folder, entry.name));
    if (found) return found;
  }
  return null;
}

// Returns a function that sends one request and returns the bytes of the replies.
async function startEngine(folder) {
  Object.assign(globalThis, {
    self: globalThis,
    location: {href: ''},
    importScripts() {},
    XMLHttpRequest: class {
      open(_method, name) { this.response = fs.readFileSync(path.join(folder, name)); }
      send() {}
    },
  });
  console.log = console.error;
  vm.runInThisContext(fs.readFileSync(path.join(folder, 'engine_bundle.js'), 'utf8'));
  await new Promise(setImmediate);  // the engine finishes its start in promises

  const replies = [];
  const port = {postMessage: (bytes) => replies.push(bytes)};
  globalThis.onmessage({data: port});
  return (request) => {
    port.onmessage({data: request});
    return Buffer.concat(replies.splice(0));
  };
}

function varint(value) {
  const bytes = [];
  for (; value >= 128; value = Math.floor(value / 128)) bytes.push(value % 128 + 128);
  return Buffer.from([...bytes, value]);
}

const numberField = (number, value) => Buffer.concat([varint(number * 8), varint(value)]);
const bytesField = (number, bytes) => Buffer.concat([varint(number * 8 + 2), varint(bytes.length), bytes]);

class Reader {
  constructor(bytes = Buffer.alloc(0)) {
    this.bytes = bytes;
    this.at = 0;
  }

  get hasMore() { return this.at < this.bytes.length; }

  take(length) { return this.bytes.subarray(this.at, this.at += length); }

  varint() {
    let value = 0n;
    for (let shift = 0n; ; shift += 7n) {
      const byte = this.bytes[this.at++];
      value |= BigInt(byte & 127) << shift;
      if (byte < 128) return BigInt.asIntN(64, value);
    }
  }
}

// Every value of a field that holds bytes.
function fields(message, number) {
  const found = [];
  for (const reader = new Reader(message); reader.hasMore;) {
    const key = Number(reader.varint());
    const value = key % 8 === 0 ? reader.varint() : reader.take(Number(reader.varint()));
    if (key >> 3 === number) found.push(value);
  }
  return found;
}

// Returns the replies' results, which have the field number `result`.
function call(engine, method, argument, result) {
  const request = bytesField(1, Buffer.concat([numberField(2, method), argument]));
  return fields(engine(request), 1).flatMap((reply) => fields(reply, result));
}

function throwErrors(results, field) {
  const error = results.flatMap((result) => fields(result, field)).join('');
  if (error) throw new Error(error);
}

function load(engine, trace) {
  const chunk = 1 << 20;
  for (let at = 0; at < trace.length; at += chunk) {
    throwErrors(call(engine, APPEND_TRACE_DATA, bytesField(101, trace.subarray(at, at + chunk)), 201), 2);
  }
  call(engine, FINALIZE_TRACE_DATA, Buffer.alloc(0), 0);
}

function cellsOf(batch) {
  const integers = new Reader(fields(batch, 2)[0]);
  const doubles = new Reader(fields(batch, 3)[0]);
  const strings = fields(batch, 5).join('').split('\0').values();
  const readerOfType = {
    1: () => '',
    2: () => String(integers.varint()),
    3: () => String(doubles.take(8).readDoubleLE()),
    4: () => strings.next().value,
  };
  return [...Buffer.concat(fields(batch, 1))].map((type) => readerOfType[type]());
}

// Rows of texts, as a JavaScript number would round a time. NULL is the empty text.
function query(engine, sql) {
  const results = call(engine, QUERY, bytesField(103, bytesField(1, Buffer.from(sql))), 203);
  throwErrors(results, 2);
  const width = fields(results[0], 1).length;
  const cells = results.flatMap((result) => fields(result, 3)).flatMap(cellsOf);
  return Array.from({length: cells.length / width}, (_, row) => cells.slice(row * width, (row + 1) * width));
}

async function main([folder, trace, ...queries]) {
  const engineFolder = findEngine(folder);
  if (!engineFolder) throw new Error(`no trace_processor.wasm below ${folder}`);
  const engine = await startEngine(engineFolder);
  load(engine, fs.readFileSync(trace));
  for (const sql of queries) process.stdout.write(JSON.stringify(query(engine, sql)) + '\n');
}

main(process.argv.slice(2)).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
