package dev.kmerge.bench;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Sets;
import com.google.common.math.Quantiles;
import java.io.PrintStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/** The figures of one workload, and their medians as a Markdown table. */
final class Report {
    private final Workload workload;
    private final Dataset data;
    private final ListMultimap<Contender, Map<Figure, Double>> trials =
            MultimapBuilder.linkedHashKeys().arrayListValues().build();

    Report(Workload workload, Dataset data) {
        this.workload = workload;
        this.data = data;
    }

    void add(Contender contender, Map<Figure, Double> figures) {
        trials.put(contender, figures);
    }

    /** NaN where no trial gave the figure. */
    double median(Contender contender, Figure figure) {
        List<Double> values = trials.get(contender).stream()
                .map(trial -> trial.get(figure))
                .filter(Objects::nonNull)
                .toList();
        return values.isEmpty() ? Double.NaN : Quantiles.median().compute(values);
    }

    /** The ratios set kmerge against each contender, and against its own rate on the first workload where that ran. */
    void print(PrintStream out, double keyedRate) {
        List<Figure> figures = Stream.of(Figure.values())
                .filter(figure -> trials.values().stream().anyMatch(trial -> trial.containsKey(figure)))
                .toList();
        out.printf(
                Locale.ROOT,
                "%n### %s: %,d readings, %,d table rows%n%n",
                workload,
                data.readings().count(),
                data.tables().get(0).rows().count());
        out.println(line("contender", figures, figure -> figure.heading));
        out.println(line("---", figures, figure -> "--:"));
        for (Contender contender : trials.keySet()) {
            out.println(line(contender.toString(), figures, figure -> figure.show(median(contender, figure))));
        }
        out.println();
        for (Contender own : Sets.filter(trials.keySet(), contender -> contender.peer == null)) {
            Map<String, Double> others = new LinkedHashMap<>();
            for (Contender peer : Sets.filter(trials.keySet(), contender -> contender.peer != null)) {
                others.put(peer.toString(), median(peer, Figure.RATE));
            }
            if (own != Contender.KMERGE) {
                others.put("kmerge", median(Contender.KMERGE, Figure.RATE));
            }
            if (workload != Workload.KEYED) {
                others.put("kmerge on keyed", keyedRate);
            }
            double rate = median(own, Figure.RATE);
            String ratios = others.entrySet().stream()
                    .filter(other -> Double.isFinite(rate / other.getValue()))
                    .map(other -> String.format(Locale.ROOT, "%.2fx %s", rate / other.getValue(), other.getKey()))
                    .collect(joining(", "));
            if (!ratios.isEmpty()) {
                out.println("- " + own + ": " + ratios);
            }
        }
    }

    private static String line(String first, List<Figure> figures, Function<Figure, String> cell) {
        return figures.stream()
                .map(figure -> " %11s |".formatted(cell.apply(figure)))
                .collect(joining("", "| %-16s |".formatted(first), ""));
    }
}
