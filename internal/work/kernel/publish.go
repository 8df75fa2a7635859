package kernel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/queries"
)

// relabel adds the new label first, so that the issue never has none. It leaves a label that was added since it looked.
func (a *attempt) relabel(ctx context.Context, to repository.Label) error {
	if err := a.addLabel(ctx, to); err != nil {
		return fmt.Errorf("add the label %s: %w", a.Repo.NameOf(to), err)
	}
	var failures []error
	a.Issue.Labels = slices.DeleteFunc(a.Issue.Labels, func(name string) bool {
		if label, known := a.Repo.LabelOf(name); !known || label == to || label == repository.Unsuitable {
			return false
		}
		err := a.removeLabel(ctx, name)
		if err != nil {
			failures = append(failures, fmt.Errorf("partial transition: %s was added, but %s is still there: %w", a.Repo.NameOf(to), name, err))
		}
		return err == nil
	})
	return errors.Join(failures...)
}

func (a *attempt) addLabel(ctx context.Context, label repository.Label) error {
	name, key := a.Repo.NameOf(label), addition{strings.ToLower(a.Account), label}
	if has(a.Repo, a.Issue, label) {
		if a.state() == label {
			return nil
		}
		if err := a.removeLabel(ctx, name); err != nil { // a host records no second addition
			return err
		}
	}
	note := queries.WriteCreateParams{Label: string(label), Nth: a.added[key] + 1}
	if err := a.sign(ctx, note, func(uuid.UUID) error { return a.Host.AddLabel(ctx, a.Issue.ID, name) }); err != nil {
		return err
	}
	a.added[key]++
	a.labels = append(a.labels, label)
	if !has(a.Repo, a.Issue, label) {
		a.Issue.Labels = append(a.Issue.Labels, name)
	}
	return nil
}

func (a *attempt) removeLabel(ctx context.Context, name string) error {
	return a.lease.write(ctx, func() error { return a.Host.RemoveLabel(ctx, a.Issue.ID, name) })
}

// comment may ask for approval of a hash. A label that follows it approves that content only.
func (a *attempt) comment(ctx context.Context, text, asks string) error {
	err := a.sign(ctx, queries.WriteCreateParams{Asks: asks}, func(key uuid.UUID) error {
		return a.Host.Comment(ctx, a.Issue.ID, text+"\n\n"+marker(key))
	})
	if err != nil {
		return fmt.Errorf("comment: %w", err)
	}
	return nil
}

// sign notes a write as the worker's before making it. The note stays if the write fails, since it may have arrived all the same.
func (a *attempt) sign(ctx context.Context, note queries.WriteCreateParams, write func(key uuid.UUID) error) error {
	note.Key, note.Repo, note.Issue, note.Account = uuid.New(), a.Repo.Name, a.Issue.ID, a.Account
	note.Text = textOf(a.Issue)
	return a.lease.write(ctx, func() error {
		if err := a.DB.WriteCreate(ctx, note); err != nil {
			return err
		}
		return write(note.Key)
	})
}
