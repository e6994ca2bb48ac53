package drill

import (
	"context"
	"fmt"

	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/install/doctor"
)

// cleanUp removes whatever the drill may have made, even after an interrupt. One
// failure does not keep it from trying the rest.
func (d *drill) cleanUp(ctx context.Context) {
	d.topic = "clean-up"
	if len(d.refs) == 0 {
		d.ok("Nothing was written.")
		return
	}
	d.Progress("cleaning up " + d.name)
	// Deleting a branch closes its pull request too, so the outcome is read last.
	var unclosed error
	if d.proposed {
		unclosed = write(ctx, d.closePull)
	}
	for _, ref := range d.refs {
		if err := write(ctx, func(ctx context.Context) error { return d.deleteRef(ctx, ref) }); err != nil {
			d.leave(ref, err.Error(), "git push origin --delete "+ref)
		}
	}
	if d.proposed {
		d.confirmClosed(ctx, unclosed)
	}

	switch {
	case len(d.result.Left) > 0:
		d.add(doctor.Unknown, "The drill could not remove all that it made.", "remove what is listed as left behind.")
	case d.pull.Number != 0:
		d.ok("#%d is closed, and the branch %s is gone.", d.pull.Number, d.name)
	default:
		d.ok("No pull request or branch of the drill remains.")
	}
}

func (d *drill) leave(what, why, mend string) {
	d.result.Left = append(d.result.Left, Leftover{What: what, Why: why, Mend: mend})
}

// closePull also finds a pull request that was opened by a request whose reply was lost.
func (d *drill) closePull(ctx context.Context) error {
	if d.pull.Number == 0 {
		pulls, err := d.client.PullsFrom(ctx, d.client.FullName(), d.name)
		if err != nil || len(pulls) == 0 {
			return err
		}
		d.pull, d.result.Pull = pulls[0], pulls[0].Number
	}
	if !d.pull.Open {
		return nil
	}
	err := d.client.ClosePull(ctx, d.pull.Number)
	d.pull.Open = err != nil
	return err
}

func (d *drill) deleteRef(ctx context.Context, ref string) error {
	err := d.client.DeleteRef(ctx, ref)
	if err == nil {
		return nil
	}
	// The API refuses to delete a ref that was never made, or is gone already.
	if tip, unread := d.tipOf(ctx, ref); unread == nil && tip.IsZero() {
		return nil
	}
	return err
}

// confirmClosed lists the pull request as left if it may be open, or was merged.
func (d *drill) confirmClosed(ctx context.Context, unclosed error) {
	if d.pull.Number == 0 {
		if unclosed != nil {
			d.leave("perhaps a pull request from "+d.name, unclosed.Error(), "close it at "+d.client.WebURL()+"/pulls")
		}
		return
	}
	var now github.Pull
	unread := write(ctx, func(ctx context.Context) (err error) {
		now, err = d.client.Pull(ctx, d.pull.Number)
		return err
	})
	switch {
	case now.Merged():
		d.add(doctor.Unsafe,
			fmt.Sprintf("Someone merged #%d during the drill.", now.Number), "see who did, and how, at "+d.pullURL())
		d.leave("the file "+d.file()+" on "+now.BaseRef, "the pull request was merged", "delete the file")
	case unclosed != nil && (unread != nil || now.Open):
		d.leave(fmt.Sprintf("pull request #%d", d.pull.Number), unclosed.Error(), "close it at "+d.pullURL())
	}
}
