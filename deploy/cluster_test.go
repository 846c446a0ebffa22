//go:build deploy

package deploy_test

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/server/auth/certtest"
)

// startCluster starts an API server with no nodes and no controllers, and points kubectl at it.
func startCluster(t *testing.T) {
	folder, token := t.TempDir(), rand.Text()
	authority := certtest.NewAuthority(t)
	serving := authority.Issue(t)
	test.StartProcess(t, exec.Command("etcd", "--data-dir", filepath.Join(folder, "etcd")))
	server := test.StartProcess(t, exec.Command("kube-apiserver", "--etcd-servers=http://127.0.0.1:2379",
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/24",
		"--tls-cert-file="+serving.CertFile, "--tls-private-key-file="+serving.KeyFile,
		"--service-account-issuer=test", "--service-account-key-file="+serving.CertFile, "--service-account-signing-key-file="+serving.KeyFile,
		"--token-auth-file="+test.WriteFile(t, filepath.Join(folder, "tokens"), token+",test,test,system:masters\n")))
	t.Setenv("KUBECACHEDIR", folder)
	t.Setenv("KUBECONFIG", test.WriteFile(t, filepath.Join(folder, "kubeconfig"), fmt.Sprintf(`current-context: test
contexts: [{name: test, context: {cluster: test, user: test, namespace: moderatord}}]
clusters: [{name: test, cluster: {server: "https://127.0.0.1:6443", certificate-authority: %q}}]
users: [{name: test, user: {token: %s}}]`, authority.CertFile, token)))
	server.Await("the API server", func() bool {
		time.Sleep(500 * time.Millisecond)
		return exec.Command("kubectl", "get", "--raw=/readyz").Run() == nil
	})
	run(t, "kubectl", "apply", "-f", "k8s/base/namespace.yaml")
	run(t, "kubectl", "create", "serviceaccount", "default")
}

// dryRun returns the objects as the API server would store them. It refuses
// unknown fields, and takes warnings, Pod Security's among them, for errors.
func dryRun(manifest string) (gjson.Result, error) {
	command := exec.Command("kubectl", "apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-o", "json", "-f", "-")
	command.Stdin = strings.NewReader(manifest)
	output, err := command.CombinedOutput()
	if err != nil {
		return gjson.Result{}, fmt.Errorf("%w: %s", err, output)
	}
	return gjson.ParseBytes(output), nil
}

// release stands in for the controllers and the kubelet.
type release struct {
	t       *testing.T
	objects []gjson.Result
}

func admit(t *testing.T, kustomization string) release {
	t.Helper()
	list, err := dryRun(run(t, "kubectl", "kustomize", kustomization))
	test.NoError(t, err)
	return release{t, list.Get("items").Array()}
}

func (r release) all(kind string) []gjson.Result {
	return slices.DeleteFunc(slices.Clone(r.objects), func(o gjson.Result) bool { return o.Get("kind").Str != kind })
}

// podOf makes the Pod that a workload's controller would.
func (r release) podOf(kind string) string {
	workload := r.all(kind)[0].Get("spec")
	spec := workload.Get("template.spec").Value().(map[string]any)
	for _, claim := range workload.Get("volumeClaimTemplates.#.metadata.name").Array() {
		volumes, _ := spec["volumes"].([]any)
		spec["volumes"] = append(volumes, map[string]any{"name": claim.Str, "persistentVolumeClaim": map[string]any{"claimName": claim.Str}})
	}
	return fmt.Sprintf(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "test", "labels": %s}, "spec": %s}`,
		workload.Get("template.metadata.labels").Raw, test.Must(json.Marshal(spec)))
}

// pod has the API server admit a workload's Pod, which is where Pod Security is enforced.
func (r release) pod(kind string) gjson.Result {
	r.t.Helper()
	pod, err := dryRun(r.podOf(kind))
	test.NoError(r.t, err)
	return pod
}

func selects(selector, pod gjson.Result) bool {
	for name, value := range selector.Map() {
		if pod.Get("metadata.labels").Map()[name].Str != value.Str {
			return false
		}
	}
	return selector.Exists()
}

// hostsOf returns the Services through which client reaches pod, if the NetworkPolicies let it.
func (r release) hostsOf(pod, client gjson.Result, ready bool) (hosts []string) {
	allowed := false
	for _, policy := range r.all("NetworkPolicy") {
		for _, peer := range policy.Get("spec.ingress.#.from|@flatten").Array() {
			allowed = allowed || selects(policy.Get("spec.podSelector.matchLabels"), pod) && selects(peer.Get("podSelector.matchLabels"), client)
		}
	}
	for _, service := range r.all("Service") {
		if allowed && selects(service.Get("spec.selector"), pod) && (ready || service.Get("spec.publishNotReadyAddresses").Bool()) {
			hosts = append(hosts, service.Get("metadata.name").Str)
		}
	}
	return hosts
}

func portOf(pod, name gjson.Result) string {
	return pod.Get(`spec.containers.0.ports.#(name=="` + name.Str + `").containerPort`).String()
}

func (r release) secret(name string) map[string]string {
	values := map[string]string{}
	for key, value := range gjson.Get(run(r.t, "kubectl", "get", "secret", name, "-o", "json"), "data").Map() {
		values[key] = string(test.Must(base64.StdEncoding.DecodeString(value.Str)))
	}
	return values
}

// bytesOf reads a quantity in Mi or Gi.
func bytesOf(quantity gjson.Result) int {
	number, unit := quantity.Str[:len(quantity.Str)-2], quantity.Str[len(quantity.Str)-2:]
	return test.Must(strconv.Atoi(number)) * map[string]int{"Mi": 1 << 20, "Gi": 1 << 30}[unit]
}

var reference = regexp.MustCompile(`\$\((\w+)\)`)

func (r release) container(pod gjson.Result, hosts []string) container {
	spec := pod.Get("spec.containers.0")
	c := container{
		redis: strings.HasPrefix(spec.Get("image").Str, "redis:"), user: pod.Get("spec.securityContext.runAsUser").String(),
		env: map[string]string{}, hosts: hosts,
	}
	expand := func(text string) string {
		return reference.ReplaceAllStringFunc(text, func(name string) string { return c.env[name[2:len(name)-1]] })
	}
	for _, variable := range spec.Get("env").Array() {
		value := expand(variable.Get("value").Str)
		if from := variable.Get("valueFrom.secretKeyRef"); from.Exists() {
			value = r.secret(from.Get("name").Str)[from.Get("key").Str]
		}
		if from := variable.Get("valueFrom.resourceFieldRef"); from.Exists() {
			value = fmt.Sprint(bytesOf(spec.Get("resources."+from.Get("resource").Str)) / bytesOf(from.Get("divisor")))
		}
		c.env[variable.Get("name").Str] = value
		if value == "" {
			r.t.Fatalf("nothing sets %s", variable)
		}
	}
	for _, arg := range stringsOf(spec.Get("[command,args].@flatten")) {
		c.args = append(c.args, expand(arg))
	}
	for _, mount := range spec.Get("volumeMounts").Array() {
		option := map[bool]string{false: "--bind", true: "--ro-bind"}[mount.Get("readOnly").Bool()]
		c.mounts = append(c.mounts, option, r.volume(pod.Get(`spec.volumes.#(name=="`+mount.Get("name").Str+`")`)), mount.Get("mountPath").Str)
	}
	return c
}

// volume lays files out as the kubelet does, behind links into a hidden folder.
func (r release) volume(volume gjson.Result) string {
	folder, files := r.t.TempDir(), map[string]string{}
	if secret := volume.Get("secret"); secret.Exists() {
		files = r.secret(secret.Get("secretName").Str)
		if items := stringsOf(secret.Get("items.#.key")); items != nil {
			maps.DeleteFunc(files, func(name, _ string) bool { return !slices.Contains(items, name) })
		}
	}
	for _, configMap := range r.all("ConfigMap") {
		if configMap.Get("metadata.name").Str == volume.Get("configMap.name").Str {
			test.NoError(r.t, json.Unmarshal([]byte(configMap.Get("data").Raw), &files))
		}
	}
	for name, content := range files {
		test.WriteFile(r.t, filepath.Join(folder, "..data", name), content)
		test.NoError(r.t, os.Symlink(filepath.Join("..data", name), filepath.Join(folder, name)))
	}
	return folder
}
