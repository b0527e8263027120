import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Runs each line of input as SQL, and prints its rows as one line of JSON. */
public class Sql {
  public static void main(String[] args) throws IOException {
    try (SparkSession spark =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.ui.enabled", false)
            .config("spark.log.level", "ERROR")
            .config("spark.sql.session.timeZone", "UTC")
            .getOrCreate()) {
      new BufferedReader(new InputStreamReader(System.in))
          .lines()
          .forEach(
              statement -> {
                List<String> rows = spark.sql(statement).toJSON().collectAsList();
                System.out.println("[" + String.join(",", rows) + "]");
              });
    }
  }
}
