package io.shmsketch.server.internal.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RequestParserTest {
  private static final String ALPHABET = "*$\r\n\r\n-0123456789 \"'\\xa\0\377";

  private final SplittableRandom random = new SplittableRandom(28);

  @Test
  void requestsAreReadWhereverTheInputIsCut() {
    for (int run = 0; run < 500; run++) {
      List<List<String>> requests = randomRequests();
      assertThat(parse(encode(requests), () -> 1 + random.nextInt(40))).isEqualTo(requests);
    }
  }

  @Test
  void damagedInputGivesRequestsOrARefusalThatDoNotDependOnTheCuts() {
    int refused = 0;
    for (int run = 0; run < 5000; run++) {
      StringBuilder input = new StringBuilder(encode(randomRequests()));
      for (int damage = random.nextInt(4); damage >= 0 && !input.isEmpty(); damage--) {
        int at = random.nextInt(input.length());
        input.replace(at, at + random.nextInt(3), randomText(4));
      }
      List<List<String>> whole = parse(input.toString(), () -> Integer.MAX_VALUE);
      assertThat(parse(input.toString(), () -> 1 + random.nextInt(9))).isEqualTo(whole);
      refused += whole.toString().contains("Protocol error") ? 1 : 0;
    }
    assertThat(refused).isBetween(1000, 4900);
  }

  @Test
  void typedLinesMayHaveQuotesAndBlanks() {
    assertThat(parse("\r\nSET  a \"b \\x41\\n\" 'it\\'s' \"\"\r\n\nPING\nGET \"a\n", () -> 3))
        .containsExactly(
            List.of("SET", "a", "b A\n", "it's", ""),
            List.of("PING"),
            List.of("ERR Protocol error: unbalanced quotes in request"));
  }

  @Test
  void theRoomThatAGroupOfShortRequestsTookIsKeptForTheNext() {
    List<String> request = List.of("SET", "k".repeat(30), "v".repeat(40));
    RequestParser parser = new RequestParser();
    String group = encode(List.of(request)).repeat(RequestParser.GROUP_REQUESTS);
    parser.append(Unpooled.copiedBuffer(group, ISO_8859_1));
    while (parser.next(true)) {
      assertThat(parser.request().size()).isEqualTo(request.size());
    }
    assertThat(parser.footprint()).isGreaterThan(group.length());
  }

  @Test
  void aStatedLengthTakesNoMemory() {
    RequestParser parser = new RequestParser();
    parser.append(Unpooled.copiedBuffer("*100000\r\n$1048576\r\n", ISO_8859_1));
    assertThat(parser.next(true)).isFalse();
    assertThat(parser.footprint()).isLessThan(4096);
  }

  /** Returns the requests, and last any refusal. */
  private static List<List<String>> parse(String input, IntSupplier cuts) {
    RequestParser parser = new RequestParser();
    byte[] bytes = input.getBytes(ISO_8859_1);
    List<List<String>> requests = new ArrayList<>();
    try {
      for (int at = 0; at < bytes.length; ) {
        int length = Math.min(cuts.getAsInt(), bytes.length - at);
        parser.append(Unpooled.wrappedBuffer(bytes, at, length));
        at += length;
        while (parser.next(true)) {
          Request request = parser.request();
          requests.add(
              IntStream.range(0, request.size())
                  .mapToObj(i -> new String(request.word(i).toArray(), ISO_8859_1))
                  .toList());
        }
      }
    } catch (Refusal refusal) {
      requests.add(List.of(refusal.text()));
    }
    return requests;
  }

  private List<List<String>> randomRequests() {
    return IntStream.rangeClosed(0, random.nextInt(4))
        .mapToObj(
            request ->
                IntStream.rangeClosed(0, random.nextInt(random.nextInt(10) == 0 ? 40 : 4))
                    .mapToObj(word -> randomText(random.nextInt(20) == 0 ? 700 : 12))
                    .toList())
        .toList();
  }

  private String randomText(int bound) {
    StringBuilder text = new StringBuilder();
    for (int i = random.nextInt(bound); i > 0; i--) {
      text.append(ALPHABET.charAt(random.nextInt(ALPHABET.length())));
    }
    return text.toString();
  }

  private static String encode(List<List<String>> requests) {
    StringBuilder input = new StringBuilder();
    for (List<String> words : requests) {
      input.append("*" + words.size() + "\r\n");
      words.forEach(word -> input.append("$" + word.length() + "\r\n" + word + "\r\n"));
    }
    return input.toString();
  }
}
