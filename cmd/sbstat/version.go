package main

import (
	"regexp"
	"runtime/debug"
)

// version numbers the release of both programs. It stands in the source so that a build from any commit has
// one. Results carry it without the commit, so their bytes do not depend on how sbstat was installed.
const version = "0.3.0"

// pseudoVersion matches the end of the version that Go gives a commit with no tag: its time, and its hash.
const pseudoVersion = `\d{14}-([0-9a-f]{12})$`

// versionLine is what --version prints.
func versionLine() string {
	build, _ := debug.ReadBuildInfo()
	return "sbstat " + version + " (" + origin(build) + ")\n"
}

// origin says what a program was built from. Go records the commit of a build in a clone, only the module's
// version for `go install PACKAGE@VERSION`, and neither for `go run` or for source outside git.
func origin(build *debug.BuildInfo) string {
	if build == nil {
		return "commit unknown"
	}
	recorded := map[string]string{}
	for _, setting := range build.Settings {
		recorded[setting.Key] = setting.Value
	}
	commit, module := recorded["vcs.revision"], build.Main.Version
	if untagged := regexp.MustCompile(pseudoVersion).FindStringSubmatch(module); untagged != nil && commit == "" {
		commit = untagged[1]
	}
	commit = commit[:min(len(commit), 12)]
	switch {
	case commit != "" && recorded["vcs.modified"] == "true":
		return "commit " + commit + ", with changes"
	case commit != "":
		return "commit " + commit
	case module != "" && module != "(devel)":
		return "tag " + module
	}
	return "commit unknown"
}
