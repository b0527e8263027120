import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Kafka's own client, with its default settings. Arguments: send or read, a broker and a topic. */
public class Records {
  public static void main(String[] args) {
    Map<String, Object> settings = Map.of("bootstrap.servers", args[1]);
    if (args[0].equals("send")) send(settings, args[2]);
    else read(settings, args[2]);
  }

  /** Sends a record for each line of input, which is its key in hex. Its value is its row number. */
  static void send(Map<String, Object> settings, String topic) {
    List<String> keys = new BufferedReader(new InputStreamReader(System.in)).lines().toList();
    try (var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new StringSerializer())) {
      for (int row = 0; row < keys.size(); row++) {
        producer.send(new ProducerRecord<>(topic, HexFormat.of().parseHex(keys.get(row)), String.valueOf(row)));
      }
    }
  }

  /** Prints the value and the partition of every record in the topic. */
  static void read(Map<String, Object> settings, String topic) {
    try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new StringDeserializer())) {
      var partitions =
          consumer.partitionsFor(topic).stream().map(info -> new TopicPartition(topic, info.partition())).toList();
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      var ends = consumer.endOffsets(partitions);
      while (partitions.stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
        for (var record : consumer.poll(Duration.ofSeconds(1))) {
          System.out.println(record.value() + " " + record.partition());
        }
      }
    }
  }
}
