package store

func (s *Store) Database() Database { return s.db }
