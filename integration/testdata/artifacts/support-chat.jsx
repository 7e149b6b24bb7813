import React, { useState, useRef, useEffect, useLayoutEffect } from 'react';
import { Send, Bot, User } from 'lucide-react';

const SupportChat = () => {
  const [messages, setMessages] = useState([]);
  const [text, setText] = useState('');
  const end = useRef(null);
  const field = useRef(null);

  useEffect(() => {
    field.current.focus();
    const id = setTimeout(() => setMessages([{ from: 'bot', text: 'Hello! How can I help?', at: new Date() }]), 300);
    return () => clearTimeout(id);
  }, []);

  useEffect(() => {
    end.current.scrollIntoView({ behavior: 'smooth' });
  }, [messages]);

  useLayoutEffect(() => {
    field.current.style.height = 'auto';
    field.current.style.height = `${field.current.scrollHeight}px`;
  }, [text]);

  const send = (e) => {
    e.preventDefault();
    if (text.trim()) setMessages([...messages, { from: 'me', text, at: new Date() }]);
    setText('');
  };

  return (
    <div className="mx-auto flex h-screen max-w-lg flex-col">
      <div className="flex-1 overflow-y-auto">
        {messages.map((m) => (
          <div className="flex gap-2 p-2">
            {m.from === 'bot' ? <Bot /> : <User />} {m.text}
            <small>{m.at.toLocaleTimeString([], { hour: '2-digit', minute: '2-digit' })}</small>
          </div>
        ))}
        <div ref={end} />
      </div>
      <form onSubmit={send} className="flex gap-2 border-t p-2">
        <textarea ref={field} className="flex-1" value={text} onChange={(e) => setText(e.target.value)} />
        <button type="submit"><Send /></button>
      </form>
    </div>
  );
};

export default SupportChat;
