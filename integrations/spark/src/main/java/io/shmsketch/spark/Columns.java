package io.shmsketch.spark;

import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchSpec;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.quantile.DistributionSketch;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;

/**
 * Checks that columns suit a spec, and declares in the spec the form of the keys that they give.
 */
final class Columns {
  private static final List<DataType> INTEGERS =
      List.of(DataTypes.LongType, DataTypes.IntegerType, DataTypes.ShortType, DataTypes.ByteType);

  private Columns() {}

  /** Returns the spec of a sketch of one column. */
  static <T extends Sketch> SketchSpec<T> declare(SketchSpec<T> spec, StructField column) {
    if (SketchMap.innerSpecOf(spec).isPresent()) {
      throw new IllegalArgumentException("a map needs two columns, one for its keys");
    }
    if (!DistributionSketch.class.isAssignableFrom(spec.type().handleClass())) {
      return declareKeys(spec, column);
    }
    if (!(column.dataType() instanceof NumericType)) {
      throw unfit(column, "values", spec);
    }
    return spec;
  }

  /** Returns the spec of a map from one column to the sketch of another. */
  @SuppressWarnings("unchecked") // the inner spec of a map of T is a spec of T
  static <T extends Sketch> SketchSpec<SketchMap<T>> declare(
      SketchSpec<SketchMap<T>> spec, StructField keys, StructField values) {
    SketchSpec<T> inner =
        declare((SketchSpec<T>) SketchMap.innerSpecOf(spec).orElseThrow(), values);
    long capacity = Objects.requireNonNull(spec.parameters().get("capacity")).longValue();
    SketchSpec<SketchMap<T>> map =
        SketchMap.spec(inner, capacity, spec.maxKeyBytes()).withSeed(seedOf(spec));
    long sizeLimit = spec.parameters().getOrDefault("size-limit", 0).longValue();
    map = sizeLimit == 0 ? map : map.withSizeLimit(sizeLimit);
    map = spec.isSingleWriter() ? map.singleWriter() : map;
    return switch (declareKeys(spec, keys).keyType()) {
      case LONG -> map.longKeys();
      case TEXT -> map.textKeys();
      case UNDECLARED -> map;
    };
  }

  static void requireTimestamps(StructField column) {
    if (!column.dataType().equals(DataTypes.TimestampType)) {
      throw new IllegalArgumentException(
          "column %s has type %s, and not timestamp; convert it, as timestamp_millis does"
              .formatted(column.name(), column.dataType().simpleString()));
    }
  }

  /** Encoding a spec draws its seed, if that is random. */
  private static long seedOf(SketchSpec<?> spec) {
    try {
      return SketchSpec.fromBytes(spec.toByteArray()).seed();
    } catch (SketchFormatException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static <T extends Sketch> SketchSpec<T> declareKeys(
      SketchSpec<T> spec, StructField column) {
    DataType type = column.dataType();
    if (type.equals(DataTypes.BinaryType)) {
      return spec;
    }
    boolean longs = INTEGERS.contains(type);
    if ((!longs && !type.equals(DataTypes.StringType))
        || spec.keyType() == (longs ? KeyType.TEXT : KeyType.LONG)) {
      throw unfit(column, "keys", spec);
    }
    return longs ? spec.longKeys() : spec.textKeys();
  }

  private static IllegalArgumentException unfit(
      StructField column, String what, SketchSpec<?> spec) {
    return new IllegalArgumentException(
        "column %s has type %s, which does not give the %s of %s; cast it"
            .formatted(column.name(), column.dataType().simpleString(), what, spec));
  }
}
