load ../helpers

@test "the jar is a module of Java 8 classes" {
    assert_contains "$(javap -v -cp "$API_JAR" org.jrastro.Probe)" 'major version: 52'
    assert_contains "$(unzip -p "$API_JAR" META-INF/MANIFEST.MF)" 'Automatic-Module-Name: org.jrastro'
}

@test "the API's Javadoc has no fault" {
    javadoc -quiet -Xdoclint:all -Xwerror -d html -sourcepath "$ROOT/src/java/api" org.jrastro
    [[ -s html/org/jrastro/Probe.html ]]
}

@test "the jar installs beside a Maven repository, under a prefix with a space" {
    make -s -C "$BUILD" install-apijarDATA install-mavenDATA "prefix=$PWD/my prefix"
    local artifact=("my prefix"/share/maven-repo/org/jrastro/jrastro/*)
    local version=${artifact[0]##*/}
    cmp "my prefix/share/java/jrastro.jar" "${artifact[0]}/jrastro-$version.jar"
    assert_contains "$(<"${artifact[0]}/jrastro-$version.pom")" "<version>$version</version>"
}
