package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/mcp"
	"github.com/cellblock-run/cellblock/smoke"
)

func newMCPCommand(a *app) *cobra.Command {
	var realm realmFlags
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Offer execute, search_tools and smoke_render to a model, as an MCP server on stdio",
		Example: "  supervisor mcp --profile standard --config tools.json",
		Args:    cobra.NoArgs,
	}
	realm.add(cmd.Flags())
	chooseKit := addKitFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if realm.input == "-" {
			return errors.New("stdin carries the protocol, so --input needs a file")
		}
		return realm.open(cmd.Context(), a, func(sup *cellblock.Supervisor, options cellblock.RunOptions) error {
			kit, err := chooseKit(cmd.Context(), sup, realm.kit)
			if err != nil {
				return err
			}
			return a.serveStdio(cmd.Context(), sup, options, &realm, kit)
		})
	}
	return cmd
}

// serveStdio ends without an error when the client hangs up or a signal comes.
func (a *app) serveStdio(ctx context.Context, sup *cellblock.Supervisor, options cellblock.RunOptions, realm *realmFlags, kit *smoke.Kit) error {
	server := mcp.New(mcp.Options{
		Profile: options.Profile, Flows: options.Flows, Limits: options.Limits, Clock: options.Clock != nil, Random: options.Seed != nil,
		Announces: true, Packages: packageNames(options.Packages),
		Open: func(_ context.Context, approve mcp.Approver) (mcp.Realm, error) {
			own := options
			own.Approve = approve
			run, err := realm.start(ctx, sup, own)
			return savingRun{followingRun{run, realm.flows}, &realm.files}, err
		},
		Render: func(ctx context.Context, artifact smoke.Artifact, options smoke.Options) (smoke.Verdict, error) {
			options.Kit = kit
			return smoke.Check(ctx, sup, artifact, options)
		},
	})
	defer server.Close()
	describeChanges(server, realm.flows, options)
	defer context.AfterFunc(ctx, server.Close)()
	if err := server.Run(ctx, mcp.Stdio(a.stdin, a.stdout)); ctx.Err() == nil && !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// savingRun writes each frame's files to --out.
type savingRun struct {
	followingRun
	files *fileFlags
}

func (r savingRun) Eval(ctx context.Context, c cell.Cell) (cell.Frame, error) {
	frame, err := r.followingRun.Eval(ctx, c)
	r.files.note(frame.Files)
	if err := r.files.save(r.Run); err != nil {
		frame.Warnings = append(frame.Warnings, err.Error())
	}
	return frame, err
}
