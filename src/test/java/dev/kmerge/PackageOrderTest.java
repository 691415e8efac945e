package dev.kmerge;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class PackageOrderTest {
    private static final List<String> ORDER = List.of(
            "problem",
            "spec",
            "codec",
            "plan",
            "join",
            "admin",
            "streams",
            "files",
            "broker",
            "unmatched",
            "reset",
            "monitor",
            "demo",
            "api",
            "cli");
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("test-classes"))
            .importPackages("dev.kmerge");

    private static String[] packages(List<String> names) {
        return names.stream().map(name -> "dev.kmerge." + name + "..").toArray(String[]::new);
    }

    @Test
    void everyPackageHasAPlaceInTheOrder() {
        classes().should().resideInAnyPackage(packages(ORDER)).check(PRODUCT);
    }

    @Test
    void aPackageUsesOnlyThoseBeforeIt() {
        for (int i = 1; i < ORDER.size(); i++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(ORDER.subList(0, i)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(List.of(ORDER.get(i))))
                    .check(PRODUCT);
        }
    }

    @Test
    void theJoinKnowsNothingOfKafka() {
        noClasses()
                .that()
                .resideInAnyPackage(packages(ORDER.subList(0, ORDER.indexOf("admin"))))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.kafka..", "kafka..")
                .check(PRODUCT);
    }
}
