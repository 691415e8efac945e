package dev.kmerge.streams.topology;

import static java.util.Objects.requireNonNull;

import dev.kmerge.admin.JobTopics;
import dev.kmerge.join.operator.JoinChain;
import dev.kmerge.join.operator.JoinContext;
import dev.kmerge.join.pending.PendingRecord.Arrival;
import dev.kmerge.join.source.SourceRecord;
import dev.kmerge.join.store.SortedStore;
import dev.kmerge.join.table.Table;
import dev.kmerge.plan.JoinPlan;
import dev.kmerge.plan.Plan;
import dev.kmerge.streams.gate.Gate;
import dev.kmerge.streams.state.StoreView;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;

/**
 * Feeds one partition's readings, repartitioned readings and index changes to its {@link JoinChain}, and gives it turns
 * in time.
 */
final class JoinTask implements TaskHandler {
    private static final Duration BUSY_TICK = Duration.ofMillis(50);
    // Kafka Streams runs a transaction after every tick, so a quiet task takes few.
    private static final Duration CHORE_TICK = Duration.ofSeconds(1);
    private static final Duration IDLE_TICK = Duration.ofSeconds(5);

    private final TopologyContext shared;
    private final ProcessorContext<byte[], ProducerRecord<byte[], byte[]>> context;
    private final String stream;
    private final List<String> indexes;
    private final TopicRecordCollector collector;
    private final BroadcastTables.Share broadcasts;
    private final JoinChain chain;
    private final Gate gate;
    private final long backlogEnd;
    private final long longestAsOfWait;
    private final int ownTables;
    private final CommitPace commits;
    private Duration pace = BUSY_TICK;
    private Cancellable ticker;
    private long readings;

    JoinTask(TopologyContext shared, ProcessorContext<byte[], ProducerRecord<byte[], byte[]>> context) {
        this.shared = shared;
        this.context = context;
        Plan plan = shared.plan();
        int partition = context.taskId().partition();
        stream = plan.job().stream().topic();
        indexes = new JobTopics(plan.job()).indexes();
        collector = new TopicRecordCollector(shared, context);
        broadcasts = shared.broadcasts().ofThisThread();
        List<Table> tables = new ArrayList<>();
        for (JoinPlan join : plan.joins()) {
            String store = JobTopics.indexStore(tables.size());
            tables.add(
                    join.isBroadcast()
                            ? broadcasts.table(
                                    tables.size(),
                                    () -> Table.of(join, StoreView.of(context.getStateStore(store)), shared.caches()))
                            : Table.of(join, StoreView.ofTable(context.getStateStore(store)), shared.caches()));
        }
        SortedStore state = StoreView.of(context.getStateStore(JobTopics.HELD_STORE));
        chain = new JoinChain(new JoinContext(
                plan,
                shared.formats(),
                partition,
                state,
                tables,
                collector,
                shared.metrics(),
                shared.host().isBounded()));
        broadcasts.attach(chain);
        ownTables =
                (int) plan.joins().stream().filter(join -> !join.isBroadcast()).count();
        shared.caches().add(ownTables);
        backlogEnd = shared.host().backlogEnd(partition);
        longestAsOfWait = plan.job().joins().stream()
                .filter(join -> join.asOf() != null)
                .mapToLong(join -> join.patience().toMillis())
                .max()
                .orElse(0);
        gate = shared.host().gate(partition);
        commits = shared.host().pace();
        ticker = context.schedule(pace, PunctuationType.WALL_CLOCK_TIME, this::tick);
    }

    @Override
    public void handle(Record<Bytes, byte[]> record) {
        RecordMetadata place = context.recordMetadata().orElseThrow();
        int join = indexes.indexOf(place.topic());
        if (join >= 0) {
            chain.tableChanged(join, record.key().get(), record.value());
            gate.applied(place.topic(), place.offset());
            commits.joined(context.currentSystemTimeMs(), context::commit);
            return;
        }
        long now = context.currentSystemTimeMs();
        broadcasts.catchUp();
        chain.begin(now, gate.tablesAsOf());
        if (record.headers().lastHeader(Bundle.KEY) instanceof Bundle.Gap(long start, long end)) {
            chain.reportGap(start, end);
        } else if (place.topic().equals(stream)) {
            SourceRecords.forEach(record, context, reading -> accept(reading, now));
        } else {
            SourceRecords.forEach(record, context, pack -> chain.receive(requireNonNull(pack.value())));
        }
        endTurn(false);
        commits.joined(now, context::commit);
    }

    private void accept(SourceRecord reading, long now) {
        boolean isOld = reading.timestamp() >= 0 && reading.timestamp() < now - longestAsOfWait;
        chain.accept(reading, reading.offset() < backlogEnd || isOld ? Arrival.BACKLOG : Arrival.LIVE);
        readings++;
    }

    private void tick(long now) {
        broadcasts.catchUp();
        if (gate.isOpen()) {
            boolean isFinishing = shared.host().isFinishing();
            chain.begin(now, gate.tablesAsOf());
            chain.tend(shared.host().isCaughtUp(), isFinishing);
            if (pace.equals(BUSY_TICK) || chain.isBusy()) {
                commits.joined(now, context::commit);
            }
            endTurn(isFinishing);
        }
    }

    private void endTurn(boolean wasFinishing) {
        chain.end();
        collector.flush();
        shared.metrics().readings().add(readings);
        readings = 0;
        gate.report(chain, wasFinishing);
        Duration wanted =
                chain.isBusy() || shared.host().isBounded() ? BUSY_TICK : chain.hasChores() ? CHORE_TICK : IDLE_TICK;
        if (!wanted.equals(pace)) {
            ticker.cancel();
            pace = wanted;
            ticker = context.schedule(pace, PunctuationType.WALL_CLOCK_TIME, this::tick);
        }
    }

    @Override
    public void close() {
        ticker.cancel();
        gate.close();
        broadcasts.detach(chain);
        shared.caches().add(-ownTables);
        chain.close();
    }
}
