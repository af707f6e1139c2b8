// Reads and writes one origin's local storage and IndexedDB. The file is one function expression.
//
// An IndexedDB item is named `[database]` for a schema, or `[database, store, key]` for a record, as JSON.
// Its value is JSON too.

async ({ operation, ...parameters }) => {
  const MAX_SCANNED_RECORDS = 200;
  const OPEN_TIMEOUT_MS = 2000;

  const awaitRequest = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });

  const encodeAll = (values) => Promise.all(Array.from(values, encodeValue));
  const decodeAll = (values) => Promise.all(values.map(decodeValue));

  /** Converts a structured-clone value to JSON data. Rejects for a type that cannot leave the browser. */
  async function encodeValue(value) {
    if (value === undefined) return ["undefined"];
    if (typeof value === "bigint") return ["bigint", String(value)];
    if (typeof value === "number" && !Number.isFinite(value)) return ["number", String(value)];
    if (value === null || typeof value !== "object") return value;
    const type = Object.prototype.toString.call(value).slice(8, -1);
    if (ArrayBuffer.isView(value)) {
      return [type, await encodeValue(value.buffer.slice(value.byteOffset, value.byteOffset + value.byteLength))];
    }
    switch (type) {
      case "Array":
      case "Map":
      case "Set":
        return [type, await encodeAll(value)];
      case "Object":
        return [type, await encodeAll(Object.entries(value))];
      case "Date":
        return [type, value.getTime()];
      case "ArrayBuffer":
        return [type, btoa(Array.from(new Uint8Array(value), (byte) => String.fromCharCode(byte)).join(""))];
      case "CryptoKey":
        return [type, await encodeAll([await crypto.subtle.exportKey("jwk", value), value.algorithm, value.usages])];
    }
    throw new TypeError(`Cannot encode a value of type ${type}`);
  }

  async function decodeValue(encoded) {
    if (!Array.isArray(encoded)) return encoded;
    const [type, data] = encoded;
    switch (type) {
      case "undefined":
        return undefined;
      case "bigint":
        return BigInt(data);
      case "number":
        return Number(data);
      case "Array":
        return decodeAll(data);
      case "Map":
      case "Set":
        return new globalThis[type](await decodeAll(data));
      case "Object":
        return Object.fromEntries(await decodeAll(data));
      case "ArrayBuffer":
        return Uint8Array.from(atob(data), (character) => character.charCodeAt(0)).buffer;
      case "CryptoKey": {
        const [jwk, algorithm, usages] = await decodeAll(data);
        return crypto.subtle.importKey("jwk", jwk, algorithm, true, usages);
      }
    }
    return new globalThis[type](await decodeValue(data)); // a Date or a typed array
  }

  function describeSchema(database) {
    const stores = Array.from(database.objectStoreNames, (name) => {
      const store = database.transaction(name).objectStore(name);
      const indexes = Array.from(store.indexNames, (indexName) => {
        const { keyPath, unique, multiEntry } = store.index(indexName);
        return { name: indexName, keyPath, unique, multiEntry };
      });
      return { name, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes };
    });
    return { version: database.version, stores };
  }

  /** A large store is a data cache, so only its records with a key in `trackedKeys` or `keyPattern` are read. */
  async function readRecords(store, trackedKeys, keyPattern) {
    let keys = await awaitRequest(store.getAllKeys(null, 100 * MAX_SCANNED_RECORDS));
    if (keys.length > MAX_SCANNED_RECORDS) {
      const matchingKeys = keys.filter((key) => typeof key === "string" && keyPattern.test(key));
      keys = [...trackedKeys, ...matchingKeys.slice(0, MAX_SCANNED_RECORDS)];
    }
    const values = await Promise.all(keys.map((key) => awaitRequest(store.get(key))));
    return keys.map((key, index) => [key, values[index]]).filter(([, value]) => value !== undefined);
  }

  /** Returns the schema and the records of the database `name`, as [name, value] pairs. */
  async function readDatabase({ name, trackedNames, keyPattern, maxValueLength }) {
    const database = await openDatabase(name, null);
    if (!database) return [];
    database.onversionchange = () => database.close();
    const trackedPaths = trackedNames.map((trackedName) => JSON.parse(trackedName));
    try {
      const items = [[JSON.stringify([name]), JSON.stringify(describeSchema(database))]];
      for (const storeName of database.objectStoreNames) {
        const trackedKeys = await decodeAll(
          trackedPaths.filter((path) => path[1] === storeName).map((path) => path[2]),
        );
        const store = database.transaction(storeName).objectStore(storeName);
        for (const [key, value] of await readRecords(store, trackedKeys, new RegExp(keyPattern, "i"))) {
          const text = await encodeValue(value).then(JSON.stringify, () => null);
          if (text === null || text.length > maxValueLength) continue;
          items.push([JSON.stringify([name, storeName, await encodeValue(key)]), text]);
        }
      }
      return items;
    } finally {
      database.close();
    }
  }

  /** Opens the database, and creates or upgrades it first if its version is below that of `schema`. */
  async function openDatabase(name, schema) {
    const version = (await indexedDB.databases()).find((info) => info.name === name)?.version ?? 0;
    if (!version && !schema) return null;
    const request = indexedDB.open(name, Math.max(version, schema?.version ?? 0));
    request.onupgradeneeded = () => {
      for (const { name: storeName, indexes, ...options } of schema.stores) {
        const store = request.result.objectStoreNames.contains(storeName)
          ? request.transaction.objectStore(storeName)
          : request.result.createObjectStore(storeName, options);
        for (const { name: indexName, keyPath, ...indexOptions } of indexes) {
          if (!store.indexNames.contains(indexName)) store.createIndex(indexName, keyPath, indexOptions);
        }
      }
    };
    const timeout = new Promise((_, reject) => setTimeout(reject, OPEN_TIMEOUT_MS, new Error("Upgrade is blocked")));
    return Promise.race([awaitRequest(request), timeout]);
  }

  /** Each of `localItems` and `databaseItems` is a [name, value] pair, in which null deletes the item. */
  async function writeItems({ localItems, databaseItems }) {
    for (const [name, value] of localItems) {
      if (value === null) localStorage.removeItem(name);
      else localStorage.setItem(name, value);
    }
    const items = databaseItems.map(([name, text]) => ({ path: JSON.parse(name), text }));
    for (const [name, group] of Map.groupBy(items, ({ path }) => path[0])) {
      const database = await openDatabase(name, JSON.parse(group.find(({ path }) => path.length === 1)?.text ?? null));
      for (const { path, text } of group) {
        if (path.length === 1 || !database?.objectStoreNames.contains(path[1])) continue;
        const [key, value] = await decodeAll([path[2], JSON.parse(text)]);
        const transaction = database.transaction(path[1], "readwrite");
        const store = transaction.objectStore(path[1]);
        if (text === null) store.delete(key);
        else store.put(value, store.keyPath === null ? key : undefined);
        await new Promise((resolve, reject) => Object.assign(transaction, { oncomplete: resolve, onabort: reject }));
      }
      database?.close();
    }
  }

  return { readDatabase, writeItems }[operation](parameters);
};
