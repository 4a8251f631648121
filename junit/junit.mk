.PHONY: jar test-junit lint-junit
test: test-junit
lint: lint-junit

JAR = target/cupper-junit.jar
JUNIT_API = /usr/share/java/junit-jupiter-api.jar:/usr/share/java/junit-platform-commons.jar:/usr/share/java/opentest4j.jar:/usr/share/java/apiguardian-api.jar

jar: $(JAR)

$(JAR): $(wildcard junit/src/cupper/junit/*.java)
	@scripts/setup need $(firstword $(subst :, ,$(JUNIT_API))) junit5
	rm -rf target/junit-classes
	jdk=$$(scripts/setup jdk) \
		&& "$$jdk/bin/javac" --release 17 -g -Xlint:all,-path -Werror -cp $(JUNIT_API) -d target/junit-classes $^ \
		&& "$$jdk/bin/jar" --create --file $@ -C target/junit-classes .

test-junit: test-rust $(JAR)
	@scripts/setup need mvn maven
	@scripts/setup need /usr/share/maven-repo/org/apache/maven/plugins/maven-compiler-plugin libmaven-compiler-plugin-java
	@scripts/setup need /usr/share/maven-repo/org/apache/maven/plugins/maven-resources-plugin libmaven-resources-plugin-java
	@scripts/setup need /usr/share/maven-repo/org/apache/maven/plugins/maven-surefire-plugin libsurefire-java
	jdk=$$($(call TEST_JDK,17)) && gradle=$$(scripts/setup gradle) \
		&& JAVA_HOME="$$jdk" GRADLE="$$gradle" python3 -B -m unittest discover --start-directory junit

lint-junit: $(VENV)/ready
	$(VENV)/bin/ruff check --no-cache --config benches/ruff.toml junit
	$(VENV)/bin/ruff format --no-cache --config benches/ruff.toml --check junit
	$(VENV)/bin/mypy --strict --cache-dir target/mypy junit
