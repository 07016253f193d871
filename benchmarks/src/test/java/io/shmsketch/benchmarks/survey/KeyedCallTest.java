package io.shmsketch.benchmarks.survey;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.Sketch;
import io.shmsketch.benchmarks.survey.KeyPool.Form;
import java.lang.reflect.Method;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The survey finds methods by reflection, so a new one must not stop it or take another's row. */
class KeyedCallTest {
  @Test
  void everyMethodHasARowOfItsOwnAndCanBeCalled() {
    for (Subject subject : Subject.matching("")) {
      List<Method> methods = KeyedCall.methodsOf(subject.type());
      assertThat(methods).map(subject::row).doesNotHaveDuplicates();
      try (Sketch sketch = Subject.ready(subject.small().spec().allocateDirect())) {
        for (Method method : methods) {
          KeyedCall call = KeyedCall.ofLong(subject.type(), method);
          assertThat(call.time(sketch, KeyPool.SIZE, 0)).as(subject.row(method)).isPositive();
        }
      }
      for (Form form : Form.values()) {
        methods.forEach(method -> KeyedCall.of(subject.type(), method, form));
      }
    }
  }
}
