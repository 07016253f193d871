package io.shmsketch.micrometer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The beans that docs/monitoring.md shows, in a real Spring Boot application. */
@Tag("slow")
class SpringBootTest {
  @TempDir Path directory;

  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  static class Service {
    @Bean
    SketchStore store(@Value("${sketches}") String directory) throws IOException {
      return SketchStore.open(Path.of(directory));
    }

    @Bean
    SharedMeterRegistry sharedMeters(SketchStore store) {
      return new SharedMeterRegistry(store);
    }

    @Bean
    StoreMetrics storeMetrics(SketchStore store) {
      return new StoreMetrics(store);
    }
  }

  private ConfigurableApplicationContext start() {
    return SpringApplication.run(
        Service.class,
        "--sketches=" + directory,
        "--spring.main.web-application-type=none",
        "--spring.main.banner-mode=off",
        "--logging.level.root=warn");
  }

  @Test
  void aWorkerShowsThePercentileOfAllWorkersThoughOneHasEnded() {
    try (ConfigurableApplicationContext ended = start()) {
      ended
          .getBean(MeterRegistry.class)
          .timer("checkout", "uri", "/pay")
          .record(2000, MILLISECONDS);
    }
    try (ConfigurableApplicationContext worker = start()) {
      worker.getBean(MeterRegistry.class).timer("checkout", "uri", "/pay").record(1, MILLISECONDS);
      assertThat(worker.getBean(PrometheusMeterRegistry.class).scrape().lines())
          .contains(
              "checkout_seconds_count{uri=\"/pay\"} 1",
              "shmsketch_value{item=\"\",key=\"uri=/pay\",name=\"checkout_seconds\"} 2.0",
              "shmsketch_quantile{key=\"uri=/pay\",name=\"checkout_seconds_recent\",quantile=\"0.99\"} 2.0");
    }
  }
}
