package io.shmsketch.frequency;

import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.format.CrashEffect;
import io.shmsketch.internal.kernel.summary.SummaryShape;
import io.shmsketch.internal.legacy.OrderedSummary;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;
import java.util.Optional;

/** The body is described by {@link SummaryShape}. */
record StreamSummaryLayout(SummaryShape shape) implements Layout<StreamSummary> {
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
            Checks.maxKeyBytes(maxKeyBytes)));
  }

  private static Layout<StreamSummary> decode(long[] words) {
    StreamSummaryLayout layout = of(words[0], words[1]);
    return words[2] == 0 ? OrderedSummary.layout(layout, layout.shape, layout::attach) : layout;
  }

  @Override
  public TypeDescriptor<StreamSummary> type() {
    return TYPE;
  }

  @Override
  public int version() {
    return 2;
  }

  @Override
  public Optional<Layout<StreamSummary>> withCapacity(long capacity) {
    return Optional.of(of(capacity, maxKeyBytes()));
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        Parameter.asked("capacity", shape.capacity()),
        Parameter.asked("max-key-bytes", maxKeyBytes()),
        Parameter.derived("places", shape.places()));
  }

  @Override
  public long bodyBytes() {
    return shape.bytes();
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
    return new StreamSummary(attachment, shape);
  }
}
