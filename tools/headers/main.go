// Command headers is a linter: the header of an if or a switch may declare
// variables, and do nothing else. It takes the files to check.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"os"
)

func main() {
	positions, status := token.NewFileSet(), 0
	for _, name := range os.Args[1:] {
		file, err := parser.ParseFile(positions, name, nil, parser.SkipObjectResolution)
		if err != nil {
			log.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			var first ast.Stmt
			switch node := node.(type) {
			case *ast.IfStmt:
				first = node.Init
			case *ast.SwitchStmt:
				first = node.Init
			}
			if assignment, ok := first.(*ast.AssignStmt); first != nil && (!ok || assignment.Tok != token.DEFINE) {
				fmt.Printf("%s: give this side effect a line of its own\n", positions.Position(first.Pos()))
				status = 1
			}
		}
	}
	os.Exit(status)
}
