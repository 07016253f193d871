package io.shmsketch.architecture;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.shmsketch.internal.type.Provider;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Pins the layers that docs/architecture.md draws. */
class LayersTest {
  private static final String ROOT = "io.shmsketch";
  private static final int MAX_FILES = 22;
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(
              location -> !location.contains("/crash") && !location.contains("/testkit"))
          .importPackages(ROOT);

  /** The static methods of the root package's interfaces reach the library through this class. */
  private static final DescribedPredicate<JavaClass> PROVIDER =
      JavaClass.Predicates.equivalentTo(Provider.class);

  /** Each of these may use those before it, and none after. The empty name is the root package. */
  private static final List<List<String>> LAYERS =
      List.of(
          List.of("internal.check", "internal.text", "internal.scratch", "testkit"),
          List.of(""),
          List.of("internal.memory"),
          List.of("internal.key", "internal.format"),
          List.of(
              "internal.window",
              "internal.txn",
              "internal.skiplist",
              "internal.counting",
              "internal.chain"),
          List.of("internal.table"),
          List.of("internal.kernel"),
          List.of("internal.type"),
          List.of("internal.legacy"),
          List.of("handle"),
          List.of(
              "membership", "frequency", "cardinality", "ordered", "exact", "quantile", "keyed"),
          List.of("store.internal.mapping"),
          List.of("store.internal.naming"),
          List.of("store.internal.legacy"),
          List.of("store.internal.handles"),
          List.of("store.internal.snapshot"),
          List.of("store.internal.commit"),
          List.of("store", "chronicle"),
          List.of("server", "micrometer", "bucket4j", "kafka"),
          List.of("cli", "examples"));

  private static int layerOf(JavaClass type) {
    String name = type.getPackageName().replaceFirst("^io\\.shmsketch\\.?", "");
    return IntStream.range(0, LAYERS.size())
        .filter(
            i ->
                LAYERS.get(i).stream()
                    .anyMatch(part -> name.equals(part) || name.startsWith(part + ".")))
        .findFirst()
        .orElseThrow(() -> new AssertionError(type.getPackageName() + " is in no layer"));
  }

  @Test
  void noPackageUsesAHigherLayer() {
    assertThat(PRODUCT.size()).isGreaterThan(200);
    assertThat(
            PRODUCT.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(use -> use.getTargetClass().getPackageName().startsWith(ROOT))
                .filter(use -> !PROVIDER.test(use.getTargetClass()))
                .filter(use -> layerOf(use.getTargetClass()) > layerOf(use.getOriginClass())))
        .isEmpty();
  }

  @Test
  void packagesHaveNoCycles() {
    slices()
        .matching("io.(**)")
        .should()
        .beFreeOfCycles()
        .ignoreDependency(DescribedPredicate.alwaysTrue(), PROVIDER)
        .check(PRODUCT);
  }

  @Test
  void whatIsBuiltOnTheLibraryUsesOnlyItsPublicApi() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "..cli..", "..server..", "..micrometer..", "..bucket4j..", "..kafka..", "..examples..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(ROOT + ".internal..", ROOT + ".store.internal..")
        .check(PRODUCT);
  }

  @Test
  void noPackageIsTooLargeToTakeIn() {
    Map<String, Long> files =
        PRODUCT.stream()
            .filter(JavaClass::isTopLevelClass)
            .collect(Collectors.groupingBy(JavaClass::getPackageName, Collectors.counting()));
    assertThat(files).allSatisfy((name, count) -> assertThat(count).isLessThanOrEqualTo(MAX_FILES));
  }
}
