package suggest

import "testing"

func TestNearestForgivesTyposAndFragments(t *testing.T) {
	known := []string{"approvals", "approvers", "gate", "npm-lifecycle-script"}
	for word, want := range map[string]string{
		"aprovals": "approvals", "Approver": "approvers", "gaet": "gate",
		"lifecycle": "npm-lifecycle-script", "required_approvals": "approvals",
	} {
		if got := Nearest(word, known); got != want {
			t.Errorf("%s: got %s, want %s", word, got, want)
		}
	}
}
