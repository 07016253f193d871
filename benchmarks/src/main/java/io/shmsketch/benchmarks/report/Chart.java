package io.shmsketch.benchmarks.report;

import com.google.common.xml.XmlEscapers;
import java.util.Map;

/**
 * Draws the measured ratios as an SVG bar chart. The scale is logarithmic and the bars start at 1,
 * so a loss points left and a win points right.
 */
final class Chart {
  private static final int ROW = 18;
  private static final int TOP = 48;
  private static final int ONE = 680;
  private static final int PER_DOUBLING = 64;
  private static final int WIDTH = 1030;

  private Chart() {}

  static String of(Map<Goal, Double> ratios) {
    int height = TOP + ROW * ratios.size() + 10;
    StringBuilder svg = new StringBuilder();
    svg.append(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>\n"
            .formatted(WIDTH, height));
    svg.append("<rect width='100%' height='100%' fill='white'/>\n");
    svg.append(
        "<text x='10' y='18' font-weight='bold'>Times as fast as the peer. Orange is slower.</text>\n");
    for (double ratio = 0.25; ratio <= 16; ratio *= 2) {
      svg.append(
          "<path d='M%d %dV%d' stroke='#ddd'/><text x='%1$d' y='%d' text-anchor='middle'>%s</text>\n"
              .formatted(x(ratio), TOP - 6, height, TOP - 10, Report.number(ratio)));
    }
    int y = TOP;
    for (Map.Entry<Goal, Double> entry : ratios.entrySet()) {
      Goal goal = entry.getKey();
      int end = x(entry.getValue());
      svg.append(
          "<text x='10' y='%d'>%s</text>"
              .formatted(
                  y + 11,
                  XmlEscapers.xmlContentEscaper().escape(goal.name() + " / " + goal.peerName())));
      svg.append(
          "<rect x='%d' y='%d' width='%d' height='13' fill='%s'/>"
              .formatted(
                  Math.min(ONE, end),
                  y,
                  Math.max(1, Math.abs(end - ONE)),
                  entry.getValue() < 1 ? "#e08a2c" : "#2c7fb8"));
      svg.append(
          "<text x='%d' y='%d' text-anchor='end'>%s</text>\n"
              .formatted(WIDTH - 10, y + 11, Report.number(entry.getValue())));
      y += ROW;
    }
    return svg.append("</svg>\n").toString();
  }

  private static int x(double ratio) {
    return ONE
        + (int)
            Math.round(PER_DOUBLING * Math.log(Math.max(0.2, Math.min(24, ratio))) / Math.log(2));
  }
}
