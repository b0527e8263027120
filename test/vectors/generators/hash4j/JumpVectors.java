import com.dynatrace.hash4j.consistent.ConsistentHashing;
import com.dynatrace.hash4j.hashing.Hashing;
import com.dynatrace.hash4j.random.PseudoRandomGeneratorProvider;
import java.util.Arrays;
import java.util.Random;
import java.util.StringJoiner;

/** Prints hash4j's JumpBackHash of the XXH64 of 64-bit keys. pom.xml says how to run it. */
public class JumpVectors {
  static final int[] PARTITIONS = {
    1, 2, 3, 4, 5, 7, 8, 9, 10, 17, 100, 129, 1000, 1024, 1025, 65535, 65537, 1000000, 8388609, 16777215, 16777216
  };

  public static void main(String[] arguments) {
    var jump = ConsistentHashing.jumpBackHash(PseudoRandomGeneratorProvider.splitMix64_V1());
    var random = new Random(1);
    var cases = new StringJoiner(",\n");
    for (int index = 0; index < 300; index++) {
      long key = index < 50 ? index : random.nextLong();
      long seed = index % 3 == 2 ? random.nextLong() : 0;
      long hash = Hashing.xxh64(seed).hashLongToLong(key);
      int[] answers = Arrays.stream(PARTITIONS).map(count -> jump.getBucket(hash, count)).toArray();
      cases.add(
          "{\"key\":\"%d\",\"seed\":\"%s\",\"answers\":%s}"
              .formatted(key, Long.toUnsignedString(seed), Arrays.toString(answers).replace(" ", "")));
    }
    System.out.printf(
        "{\"producedBy\":\"hash4j 0.30.0: xxh64, jumpBackHash with splitMix64_V1\",\n\"partitions\":%s,\n\"cases\":[\n%s\n]}\n",
        Arrays.toString(PARTITIONS), cases);
  }
}
