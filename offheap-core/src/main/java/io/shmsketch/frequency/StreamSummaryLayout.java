package io.shmsketch.frequency;

import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.format.CrashEffect;
import io.shmsketch.internal.kernel.summary.OrderedSummary;
import io.shmsketch.internal.kernel.summary.SummaryShape;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;
import java.util.Optional;

/**
 * The body is described by {@link SummaryShape}. In layout version 1, whose header has no number of
 * places, it is the skip list that {@link OrderedSummary} reads.
 */
record StreamSummaryLayout(SummaryShape shape, int version) implements Layout<StreamSummary> {
  static final TypeDescriptor<StreamSummary> TYPE =
      new TypeDescriptor<>(
          "stream-summary",
          StreamSummary.class,
          StreamSummaryLayout::decode,
          List.of(CommonOptions.CAPACITY, CommonOptions.MAX_KEY_BYTES),
          options ->
              Spec.of(
                  of(options.integer(CommonOptions.CAPACITY), CommonOptions.maxKeyBytes(options))),
          keys -> StreamSummary.spec((int) (1 / CommonOptions.exampleShare(keys)), 24));

  static StreamSummaryLayout of(long capacity, long maxKeyBytes) {
    return new StreamSummaryLayout(
        new SummaryShape(
            Checks.intInRange("capacity", capacity, 1, Integer.MAX_VALUE),
            Checks.maxKeyBytes(maxKeyBytes)),
        2);
  }

  private static StreamSummaryLayout decode(long[] words) {
    return new StreamSummaryLayout(of(words[0], words[1]).shape, words[2] == 0 ? 1 : 2);
  }

  @Override
  public TypeDescriptor<StreamSummary> type() {
    return TYPE;
  }

  @Override
  public StreamSummaryLayout upgraded() {
    return new StreamSummaryLayout(shape, 2);
  }

  @Override
  public Optional<Layout<StreamSummary>> withCapacity(long capacity) {
    return Optional.of(of(capacity, maxKeyBytes()));
  }

  @Override
  public List<Parameter> parameters() {
    List<Parameter> all =
        List.of(
            Parameter.asked("capacity", shape.capacity()),
            Parameter.asked("max-key-bytes", maxKeyBytes()),
            Parameter.derived("places", shape.places()));
    return version == 1 ? all.subList(0, 2) : all;
  }

  @Override
  public long bodyBytes() {
    return version == 1
        ? OrderedSummary.nodes(shape.capacity(), maxKeyBytes()).bytes()
        : shape.bytes();
  }

  @Override
  public int maxKeyBytes() {
    return shape.maxKeyBytes();
  }

  @Override
  public CrashEffect crashEffect() {
    return CrashEffect.TORN;
  }

  @Override
  public String accuracy() {
    return "holds every key above 1/%d of the total; counts are never under, and over by at most that"
        .formatted(shape.capacity());
  }

  @Override
  public StreamSummary attach(Attachment attachment) {
    return new StreamSummary(attachment, this);
  }
}
