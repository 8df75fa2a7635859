// Package command takes tickets from any program that prints JSON, and has it write to them.
package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/runloft/runloft/internal/base/redact"
	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/work/ticket"
)

const defaultAccount = "runloft"

// inherited is what a program gets of the worker's variables unasked.
var inherited = []string{"PATH", "HOME", "LANG", "LC_ALL", "TZ", "TMPDIR"}

// Program is a [ticket.Source]. It is safe for concurrent use, if the program is.
type Program struct {
	args    []string
	env     []string
	secrets redact.Known
	account string
	timeout time.Duration
}

// New returns a source, or says which variable is not set. It runs nothing.
func New(tickets repository.Tickets, getenv func(string) string) (*Program, error) {
	account := cmp.Or(tickets.Account, defaultAccount)
	p := &Program{args: tickets.Command, env: []string{"TICKET_ACTOR=" + account}, account: named(account), timeout: time.Minute}
	for _, name := range inherited {
		if value := getenv(name); value != "" {
			p.env = append(p.env, name+"="+value)
		}
	}
	for _, name := range tickets.Env {
		value := getenv(name)
		if value == "" {
			return nil, fmt.Errorf("its tickets come from a command that needs $%s, so set it", name)
		}
		p.env, p.secrets = append(p.env, name+"="+value), append(p.secrets, value)
	}
	return p, nil
}

// Account returns the actor as which the program must show our writes, as command:<actor>.
func (p *Program) Account(context.Context) (string, error) { return p.account, nil }

// Issues returns the open tickets that have any of some labels, in any letter case, the oldest first.
func (p *Program) Issues(ctx context.Context, labels ...string) ([]ticket.Ticket, error) {
	return p.open(ctx, func(t ticket.Ticket) bool { return t.Spellings(labels...) != nil })
}

// Opened returns the open tickets that were made at or after a time, the oldest first. One with no time is older than any.
func (p *Program) Opened(ctx context.Context, since time.Time) ([]ticket.Ticket, error) {
	return p.open(ctx, func(t ticket.Ticket) bool { return !t.CreatedAt.Before(since) })
}

func (p *Program) open(ctx context.Context, wanted func(ticket.Ticket) bool) (tickets []ticket.Ticket, err error) {
	records, err := p.list(ctx, "")
	for _, r := range records {
		if r.Open && wanted(r.Ticket) {
			tickets = append(tickets, r.Ticket)
		}
	}
	slices.SortStableFunc(tickets, func(a, b ticket.Ticket) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return tickets, p.wrap(err, "list the tickets")
}

// Issue returns a ticket. One that the program does not print is [ticket.ErrNotFound].
func (p *Program) Issue(ctx context.Context, id string) (ticket.Ticket, error) {
	r, err := p.find(ctx, id)
	return r.Ticket, p.wrap(err, "read ticket "+id)
}

// Timeline returns a ticket's history. A label that it does not explain comes first, with no actor.
func (p *Program) Timeline(ctx context.Context, id string) (entries []ticket.Entry, err error) {
	r, err := p.find(ctx, id)
	for i, label := range r.Labels {
		if len(r.labellings(label)) == 0 {
			entries = append(entries, ticket.Entry{ID: fmt.Sprint("unknown-", i), Kind: ticket.Labelled, At: r.CreatedAt, Label: label})
		}
	}
	return append(entries, r.history...), p.wrap(err, "read the history of ticket "+id)
}

func (p *Program) find(ctx context.Context, id string) (record, error) {
	if !fit(id) {
		return record{}, fmt.Errorf("%w: %s", ticket.ErrNotFound, idRule)
	}
	records, err := p.list(ctx, id)
	if i := slices.IndexFunc(records, func(r record) bool { return r.ID == id }); i >= 0 {
		return records[i], nil
	}
	return record{}, cmp.Or(err, ticket.ErrNotFound)
}

// list reads the tickets. Given an id, the program may leave out the others.
func (p *Program) list(ctx context.Context, id string) ([]record, error) {
	output, err := p.run(ctx, call{action: "list", id: id})
	if err != nil {
		return nil, err
	}
	return parse(output)
}

// wrap names the program and the operation in an error, if there is one.
func (p *Program) wrap(err error, operation string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("command %s: %s: %w", p.args[0], operation, err)
}
