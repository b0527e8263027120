/** The first `count` bytes at `at`, at most 7, as a little-endian word. It reads all 8. */
export function loadTail(at: usize, count: u32): u64 {
  return load<u64>(at) & (((<u64>1) << (count << 3)) - 1);
}
