package main

import (
	"context"
	"fmt"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/flow"
)

type order struct {
	ID     int    `json:"id"`
	Cents  int    `json:"cents"`
	Status string `json:"status"`
}

// shop is the host's state. A run makes its calls one at a time, so it needs no lock.
type shop struct{ orders []order }

func newShop() *shop {
	return &shop{[]order{{1, 1250, "delivered"}, {2, 4999, "damaged"}, {3, 800, "damaged"}}}
}

func (s *shop) flows() cell.Catalog {
	return cell.Catalog{
		"orders": flow.Func("Lists every order as {id, cents, status}.", s.list),
		"refund": flow.Func("Refunds a damaged order, and gives the cents refunded.", s.refund),
	}
}

func (s *shop) list(context.Context, struct{}) ([]order, error) { return s.orders, nil }

type refundInput struct {
	OrderID int `json:"orderId" jsonschema:"An id from the orders flow."`
}

func (s *shop) refund(_ context.Context, in refundInput) (int, error) {
	for i, o := range s.orders {
		if o.ID == in.OrderID && o.Status == "damaged" {
			s.orders[i].Status = "refunded"
			return o.Cents, nil
		}
	}
	return 0, fmt.Errorf("there is no damaged order with the id %d", in.OrderID)
}
