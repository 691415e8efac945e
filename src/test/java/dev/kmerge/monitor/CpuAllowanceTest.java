package dev.kmerge.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CpuAllowanceTest {
    private static final long START = Duration.ofDays(1).toMillis();

    private final CpuAllowance allowance = new CpuAllowance();

    @Test
    void aShortFirstLookNeedsNoRest() {
        allowance.spend(Duration.ofSeconds(1), START);
        assertThat(allowance.restMillis(START)).isNegative();
    }

    @Test
    void aChoreThatNeverStopsGetsAFiftieth() {
        Random random = new Random(3);
        long now = START;
        long spent = 0;
        for (int look = 0; look < 1000; look++) {
            int cost = random.nextInt(5000);
            spent += cost;
            now += cost;
            allowance.spend(Duration.ofMillis(cost), now);
            now += Math.max(0, allowance.restMillis(now));
        }
        assertThat(spent / (double) (now - START)).isBetween(0.019, 0.0201);
    }
}
