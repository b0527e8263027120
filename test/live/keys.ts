import fc from "fast-check";

/** Text of every length up to a few hash blocks, from all of Unicode. */
export const text = fc.oneof(fc.string({ maxLength: 40 }), fc.string({ unit: "binary", maxLength: 20 }));

export const bytes = fc.uint8Array({ maxLength: 40, size: "max" }).map((array) => Buffer.from(array));
